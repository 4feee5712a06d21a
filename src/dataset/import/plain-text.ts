import { Parser } from 'htmlparser2';

const HIDDEN_TAGS = new Set(['script', 'style']);
/** These may occur inside a word. Any other tag separates words. */
const INLINE_TAGS = new Set('a b i u s em strong span font small big mark sub sup wbr'.split(' '));
/** HTML lets these stay open. `<S>` and `<B>` are sizes unless they are closed. */
const UNCLOSED_TAGS =
  /^(br|hr|wbr|img|p|li|ul|ol|dl|d[dt]|div|span|strong|em|font|center|h[1-6]|t[dhr]|tbody|table|html|head|body)$/;
/** These may stay open if they have attributes, as in a description that was cut short. */
const TAGS_WITH_ATTRIBUTES = /^(a|b|i|u|style|script|meta|link|input|iframe|video|source|embed|col|section)$/;
const OPENING_BRACKET = /<(?:(\/?)([a-z][\w:-]*)(\s[^<>]*|\/)?>|!(?:--|\[|doctype))?/gi;

/** Escapes each `<` that opens no HTML, as in "a<b", "<2 kg", "Size <M>" or "<style no. 5>". */
function escapeText(html: string): string {
  const closedNames = new Set(Array.from(html.matchAll(/<\/([\w:-]+)/g), ([, name]) => name.toLowerCase()));
  return html.replace(OPENING_BRACKET, (tag, _slash, tagName: string = '', attributes: string = '') => {
    const name = tagName.toLowerCase();
    const hasAttributes = /^\s+[\w:-]+\s*=|^\s*\/$/.test(attributes);
    const isMarkup =
      tag[1] === '!' ||
      (closedNames.has(name) && (hasAttributes || !/\d/.test(attributes))) ||
      (UNCLOSED_TAGS.test(name) && (hasAttributes || !attributes.trim())) ||
      (TAGS_WITH_ATTRIBUTES.test(name) && hasAttributes);
    return isMarkup ? tag : `&lt;${tag.slice(1)}`;
  });
}

/** Resolves tags and entities, and normalises white space and the Unicode form. */
export function toPlainText(text: string): string {
  return (/[<&]/.test(text) ? stripMarkup(text) : text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .normalize('NFC');
}

function stripMarkup(html: string): string {
  let text = '';
  let isHidden = false;
  const createTagHandler = (isOpening: boolean) => (name: string) => {
    if (HIDDEN_TAGS.has(name)) isHidden = isOpening;
    if (!INLINE_TAGS.has(name)) text += ' ';
  };
  const ontext = (chunk: string) => {
    if (!isHidden) text += chunk;
  };
  new Parser({ onopentagname: createTagHandler(true), onclosetag: createTagHandler(false), ontext }).end(
    escapeText(html),
  );
  return text;
}

/** Whether each line has four or more numbers and at most a class name, as object detection formats do. */
export function isBoxList(text: string): boolean {
  const isBox = (line: string) => {
    const tokens = line.trim().split(/[\s,]+/);
    const numberCount = tokens.filter((token) => !Number.isNaN(Number(token))).length;
    return numberCount >= 4 && tokens.length - numberCount <= 1;
  };
  return (
    /\d/.test(text) &&
    text
      .trim()
      .split(/[\r\n]+/)
      .every(isBox)
  );
}
