import classes from './start.module.css';

const CARDS = [
  { word: 'hobo', colour: '#8a5a33', body: 'M20 42q22 12 44 0q6 28-22 28t-22-28z', strap: 'M22 44q20-56 40 0' },
  {
    word: 'clutch',
    colour: '#d4a72c',
    body: 'M18 34h48q3 0 3 3v22q0 4-4 4h-46q-4 0-4-4v-22q0-3 3-3z',
    strap: 'M66 37q10 6 6 20',
    flap: 'M17 37l25 14l25-14',
  },
  {
    word: 'red',
    colour: '#c43d35',
    body: 'M19 34h46l-4 33q0 3-3 3h-32q-3 0-3-3l-4-33z',
    strap: 'M31 36v-8q0-13 11-13t11 13v8',
  },
];

/** Three photos, each with a word picked out. */
export function PhotoFan() {
  return (
    <div className={classes.fan} aria-hidden>
      {CARDS.map(({ word, colour, body, strap, flap }) => (
        <div key={word}>
          <svg viewBox="0 6 84 72" fill="none" strokeLinecap="round" strokeLinejoin="round">
            <path d={strap} stroke={colour} strokeWidth={3} />
            <path d={body} fill={colour} />
            {flap && <path d={flap} stroke="#fff" strokeOpacity={0.7} strokeWidth={1.5} />}
          </svg>
          <mark>{word}</mark>
        </div>
      ))}
    </div>
  );
}
