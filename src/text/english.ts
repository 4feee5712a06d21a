// The word lists that aware mining uses for English product descriptions. Nouns are listed in the singular.

const parseWordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Parts that a photo does not show. */
export const HIDDEN_PARTS = parseWordSet(`
  lining liner lined interior inside inner insole footbed padding filling backing box packaging dustbag`);

/** Parts too small to give the whole product its colour or material. */
export const SMALL_PARTS = parseWordSet(`
  hardware trim trimmed trimming piping edging edge border binding stitch stitching stitched topstitching seam thread
  accent accented detail detailed detailing embellishment ornament decoration applique embroidery highlight
  logo label tag plate plaque nameplate emblem badge lettering monogram signature charm pendant fob
  zip zipper pull closure clasp lock kisslock turnlock snap button buckle hook clip fastener fastening
  strap handle chain link ring loop cord drawstring tassel ribbon bow stud rivet grommet eyelet frame feet foot
  pocket collar cuff hem sleeve lace sole outsole midsole heel tip leg knob lid cap`);

/** Nouns for a whole product. In "black zip wallet" the wallet is black, not its zip. */
export const PRODUCT_NOUNS = parseWordSet(`
  bag handbag purse clutch tote hobo satchel backpack wallet pouch case suitcase
  shoe boot sandal sneaker trainer pump loafer slipper mule flat
  dress shirt blouse skirt jacket coat sweater hoodie trouser jean hat belt watch necklace bracelet earring
  chair table sofa lamp rug`);

/** Like a colour, a material is only claimed for the whole when no part is named. */
export const MATERIALS = parseWordSet(`
  leather suede canvas cotton linen wool silk satin velvet denim nylon polyester fabric
  metal metallic steel brass wood wooden plastic rubber glass patent`);

/** They describe a thing even where they start every title that has them, as a brand does. */
export const PATTERNS_AND_SHAPES = parseWordSet(`
  plain solid stripe striped plaid tartan checked checkered gingham floral paisley dot dotted polka spotted print camo
  round square oval rectangular triangular curved long short tall slim narrow small large mini`);

/** The second line is other languages': no English description uses those words otherwise. */
export const NEGATIONS = parseWordSet(`
  no not non without never neither nor except
  nicht kein keine ohne sans senza não niet geen zonder inte utan ikke uden uten nie bez не без`);

/** Words that announce other variants of a product, as in "also comes in red". */
export const VARIANT_PATTERN = /\b(available|comes? in|offered in|choose from|choice of|colou?rs|options|assorted)\b/i;

/** After these a sentence lists other objects: "holds your wallet", "pair with a red dress". */
export const OTHER_OBJECT_PATTERN =
  /\b(holds?|fits? your|accommodates?|(room|space|pockets?) for|lined (in|with)|(pair|wear|team|goe)(s|ed)?( it| them| this)? with)\b/i;

/** Marketing and measurement words. They can correlate with a seller's style of photo, but name nothing in it. */
export const MARKETING_WORDS = parseWordSet(`
  brand new style stylish fashion look design designed designer feature featuring made make perfect great quality
  size dimension measure approx approximately inch wide width high height deep depth long length drop weight
  color colour material imported item product pack set day everyday essential carry add get take keep use
  hold available shipping delivery return free sale price`);

/** They end a noun phrase, and are never candidate terms. */
export const FUNCTION_WORDS = parseWordSet(`
  a an the this that these those it its they their them you your we our us i my me he she his her s t ll re ve
  and or but nor so yet if as than then when while where which who what how also too very just only not no
  with without in on at of for from to by into onto over under up out off about through across around along per
  is are was were be been being has have had do does can will would may all any each every some more most other`);

/** Strips an English plural. The result is a key for matching, not always a word. */
export function singulariseWord(word: string): string {
  if (word.length < 4 || !word.endsWith('s') || /(ss|us|is|canvas)$/.test(word)) return word;
  if (/(ss|ch|sh|x)es$/.test(word)) return word.slice(0, -2);
  return /..[^aeiou]ies$/.test(word) && !/^(hood|boot|bean)ies$/.test(word)
    ? `${word.slice(0, -3)}y`
    : word.slice(0, -1);
}
