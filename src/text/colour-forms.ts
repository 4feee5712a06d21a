// The basic colour terms of other languages, with their inflected forms. A stemmer misses the irregular ones (blanc,
// blanche), and merges short ones with other words (plata, plato).
import { memoize } from 'es-toolkit';
import type { Synonyms } from './colours.ts';

const FAMILIES = 'black white grey brown beige red pink orange yellow green blue purple gold silver'.split(' ');

interface ColourTable {
  /** For each of `FAMILIES`, between commas: its forms, the dictionary form first. A hyphen stands for each ending. */
  readonly forms: string;
  /** Between slashes. */
  readonly endings?: string;
  /** "Dark" and "light", where they are written as one word with the colour. */
  readonly prefixes?: string;
}

const TABLES: Readonly<Record<string, ColourTable>> = {
  cs: {
    endings: 'ý/á/é/ou/ého/ému/ém/ým/ých/ými',
    forms:
      'čern-, bíl-, šed-, hněd-, béžov-, červen-, růžov-, oranžov-, žlut-, zelen-, modr-, fialov-, zlat-, stříbrn-',
  },
  da: {
    endings: '/t/e',
    prefixes: 'mørke lyse',
    forms: 'sort sorte, hvid-, grå-, brun-, beige, rød-, pink, orange, gul-, grøn- grønne, blå-, lilla, guld, sølv',
  },
  de: {
    endings: '/e/er/es/en/em',
    prefixes: 'dunkel hell',
    forms: `schwarz-, weiß-, grau-, braun-, beige beig-, rot-, rosa rosafarben-, orange orangefarben- oranger oranges,
      gelb-, grün- gruen-, blau-, lila lilafarben- violett-, gold golden- goldfarben-, silber silbern- silberfarben-`,
  },
  el: {
    endings: 'ο/ος/η/α/ες/οι/ου/ης/ων/ους',
    forms: `μαύρ-, λευκ- άσπρ-, γκρι, καφέ, μπεζ, κόκκιν-, ροζ, πορτοκαλί, κίτριν-, πράσιν-, μπλε, μωβ μοβ, χρυσ-,
      ασημί ασημένι-`,
  },
  es: {
    endings: 'o/a/os/as',
    forms: `negr-, blanc-, gris grises, marrón marron marrones, beige beis, roj-, rosa rosas rosad-, naranja naranjas,
      amarill-, verde verdes, azul azules, morad-, dorad- oro, platead- plata`,
  },
  fi: {
    endings: '/t/n/a/ssa/sta/lla/na',
    prefixes: 'tumman vaalean',
    forms: `musta-, valkoinen valkoise- valkoista, harmaa-, ruskea-, beige-, punainen punaise- punaista, pinkki pinki-,
      oranssi-, keltainen keltaise- keltaista, vihreä vihreät vihreän vihreää, sininen sinise- sinistä,
      violetti violeti-, kultainen kultaise- kulta, hopeinen hopeise- hopea`,
  },
  fr: {
    endings: '/e/s/es',
    forms: `noir-, blanc blancs blanch-, gris grise grises, marron marrons brun-, beige beiges, rouge rouges, rose roses,
      orange oranges, jaune jaunes, vert-, bleu-, violet violets violett-, doré- dore-, argenté- argente- argent`,
  },
  hu: {
    prefixes: 'sötét világos',
    forms: `fekete feketék, fehér fehérek, szürke szürkék, barna barnák, bézs, piros pirosak vörös, rózsaszín,
      narancssárga, sárga sárgák, zöld zöldek, kék kékek, lila lilák, arany, ezüst`,
  },
  it: {
    endings: 'o/a/i/e',
    forms: `ner-, bianco bianca bianchi bianche, grigio grigia grigi grigie, marrone marroni, beige, ross-, rosa,
      arancione arancioni arancio, giall-, verde verdi, blu, viola, dorat- oro, argentat- argento`,
  },
  nl: {
    endings: '/e',
    prefixes: 'donker licht',
    forms: `zwart-, wit witte, grijs grijze, bruin-, beige, rood rode, roze, oranje, geel gele, groen-, blauw-, paars-,
      goud gouden goudkleurig-, zilver zilveren zilverkleurig-`,
  },
  no: {
    endings: '/t/e',
    prefixes: 'mørke lyse',
    forms: `svart svarte sort sorte, hvit-, grå- grått, brun-, beige, rød-, rosa, oransje, gul-, grønn grønt grønne,
      blå- blått, lilla, gull, sølv`,
  },
  pl: {
    endings: 'y/a/e/ą/ego/ej/emu/ym/ych/ymi',
    prefixes: 'ciemno jasno',
    forms: `czarn-, biał-, szar-, brązow-, beżow-, czerwon-, różow-, pomarańczow-, żółt-, zielon-,
      niebieski niebieska niebieską niebieskim niebieskich niebieski-, fioletow-, złot-, srebrn-`,
  },
  pt: {
    endings: 'o/a/os/as',
    forms: `pret-, branc-, cinza cinzas cinzent-, marrom marrons castanh-, bege beges, vermelh-, rosa rosas,
      laranja laranjas, amarel-, verde verdes, azul azuis, rox-, dourad- ouro, pratead- prata`,
  },
  ro: {
    endings: '/ă/i/e',
    forms: `negru neagră neagra negri negre, alb- alba, gri, maro, bej, roșu roșie roșii roşu roşie rosu rosie, roz,
      portocaliu portocalie portocalii, galben-, verde verzi, albastru albastră albastra albaștri albastre, mov,
      auriu aurie aurii, argintiu argintie argintii`,
  },
  ru: {
    endings: 'ый/ая/ое/ые/ого/ой/ому/ым/ом/ую/ых/ыми/о',
    forms: `чёрн-, бел-, сер-, коричнев-, бежев-, красн-, розов-, оранжев-, жёлт-, зелён-,
      синий синяя синее синие синего синей синему синим синем синюю синих синими сине, фиолетов-,
      золотой золот- золотист-, серебрян- серебрист- серебро`,
  },
  sv: {
    endings: '/t/a/e',
    prefixes: 'mörk ljus',
    forms: `svart-, vit-, grå- grått, brun-, beige beiga, röd- rött, rosa, orange orangea, gul-, grön-, blå- blått, lila,
      guld guldfärgad guldfärgade, silver silverfärgad silverfärgade`,
  },
  tr: {
    forms: `siyah siyahı, beyaz beyazı, gri grisi, kahverengi, bej, kırmızı kırmızısı, pembe pembesi, turuncu,
      sarı sarısı, yeşil yeşili, mavi mavisi, mor moru, altın, gümüş`,
  },
  uk: {
    endings: 'ий/а/е/і/ого/ої/ому/ій/им/у/ою/их/ими/о',
    forms: `чорн-, біл-, сір-, коричнев-, бежев-, червон-, рожев-, помаранчев-, жовт-, зелен-,
      синій синя синє сині синього синьої синьому синім синю синіх синьо, фіолетов-, золот-, срібн- срібляст-`,
  },
};

/** Chinese, Japanese and Korean, whose scripts tell them from every other language. */
const EAST_ASIAN_TABLE: ColourTable = {
  endings: '色/',
  forms: `黑- 黒- ブラック 검정 검정색 검은색 검은 블랙, 白- ホワイト 흰색 흰 하얀 화이트, 灰- グレー グレイ 회색 그레이,
    棕- 褐- 茶- 咖啡色 ブラウン 갈색 브라운, 米色 ベージュ 베이지, 红- 紅- 赤- レッド 빨강 빨간색 빨간 레드,
    粉- 粉红- 粉紅- 桃色 ピンク 분홍 분홍색 핑크, 橙- 橘色 オレンジ 주황색 오렌지, 黄- 黃- イエロー 노랑 노란색 노란 옐로우,
    绿- 綠- 緑- グリーン 초록 초록색 녹색 그린, 蓝- 藍- 青- ブルー 파랑 파란색 파란 블루, 紫- パープル 보라색 퍼플,
    金- ゴールド 금색 골드, 银- 銀- シルバー 은색 실버`,
};

/** In a compound these mostly mean money, metal, tea or powder, so they count only as words of their own. */
const STANDALONE_FORMS = new Set('金银銀茶粉');

/** Common compounds that contain a colour's name, but name no colour. */
const NON_COLOUR_COMPOUNDS = `
  蛋白 明白 空白 漂白 美白 白天 白金 面白 余白 告白 黑板 黒板 黑科技 红外 紅外 网红 紅茶 红茶 口红 口紅 紅葉 赤外 赤ちゃん 赤ん坊 赤字
  紫外 蓝牙 藍牙 青年 青春 青少年 青岛 青森 绿茶 綠茶 緑茶 灰尘 灰塵 灰皿 石灰 烟灰缸 黄金 黃金
  スレッド プレッド ブレッド トレッド フレッド ドレッド グレード グレープ グレート グレース グレーン グレイン
  ブルートゥース ブルーレイ ブルーム ブルース ブルーベリー ホワイトボード ホワイトニング`;

const splitAtSpaces = (text: string) => text.trim().split(/\s+/);

/** `words` are its shades. */
export interface ColourTerm extends Synonyms {
  /** The English basic term. */
  readonly family: string;
  readonly forms: readonly string[];
}

const parseTable = memoize(({ forms, endings = '', prefixes }: ColourTable): ColourTerm[] => {
  const inflect = (form: string) => endings.split('/').map((ending) => form.replace('-', ending));
  return forms.split(',').flatMap((entry, index) => {
    const colourForms = [...new Set(splitAtSpaces(entry).flatMap(inflect))];
    const shades = (prefixes ? splitAtSpaces(prefixes) : []).map((prefix) => ({
      ...{ family: FAMILIES[index], term: prefix + colourForms[0], words: [] },
      forms: colourForms.map((form) => prefix + form),
    }));
    const words = shades.map(({ term }) => term);
    return [{ family: FAMILIES[index], term: colourForms[0], forms: colourForms, words }, ...shades];
  });
});

/** The colour terms of `languages`, in their order, then the East Asian ones. */
export function listColourTerms(languages: readonly string[]): ColourTerm[] {
  return [...languages.flatMap((language) => TABLES[language] ?? []), EAST_ASIAN_TABLE].flatMap((table) =>
    parseTable(table),
  );
}

/** Captures each colour name in text without spaces. A compound that only looks like one is captured whole. */
export function createCompoundPattern(): RegExp {
  const names = parseTable(EAST_ASIAN_TABLE).flatMap(({ forms }) =>
    forms.filter((form) => !STANDALONE_FORMS.has(form)),
  );
  const alternatives = [...splitAtSpaces(NON_COLOUR_COMPOUNDS), ...names].sort((a, b) => b.length - a.length);
  return new RegExp(`(${alternatives.join('|')})`);
}
