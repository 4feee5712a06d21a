// What a column's name says about its role, in the major languages.
import { foldCase } from '../paths.ts';

const BRAND_WORDS = `brand vendor supplier manufacturer seller marke hersteller lieferant marque fabricant fournisseur marca
  fabricante proveedor merk marka producent znacka бренд производитель марка ブランド メーカー 品牌 厂商 廠商 브랜드 제조사 ماركة الماركة`;

const HINT_WORDS = {
  image: `image img photo picture pic file filename filepath path thumbnail bild bilder foto datei dateiname imagen imagenes
    imagem imagens immagine immagini fichier archivo arquivo afbeelding zdjecie obraz obrazek resim gorsel фото изображение
    картинка файл 画像 写真 ファイル 图片 圖片 图像 照片 主图 文件 이미지 사진 파일 صورة الصورة`,
  text: `text title name description descr desc caption keyword tags summary details prompt comment bullet titel
    beschreibung bezeichnung titre nom libelle designation descripcion titulo nombre nome descricao descrizione titolo naam
    omschrijving beschrijving nazwa opis nazev popis namn beskrivning baslik aciklama название наименование описание 商品名 品名 名前 名称 名稱
    説明 タイトル 标题 標題 描述 说明 說明 상품명 제품명 이름 제목 설명 اسم الاسم وصف الوصف`,
  label: `label class classes classname target choice diagnosis dx klasse classe clase etiqueta etiquette klasa класс метка ラベル
    クラス 标签 標籤 라벨 레이블`,
  category: `category categories kategorie kategorien warengruppe produktgruppe artikelgruppe categorie categoria kategoria
    kategori rubrique rayon категория раздел カテゴリ 分類 分类 类别 類別 类目 品类 카테고리 분류 فئة الفئة`,
  kind: `type kind species breed genre group family department typ art produktart produkttyp gruppe famille tipo familia soort
    rodzaj tur тип вид группа 種類 種別 タイプ 类型 類型 种类 종류 유형 نوع النوع`,
  attribute: `colour color shade material fabric pattern style finish size gender sex season attribute truth farbe muster
    grosse größe couleur matiere motif taille colore materiale taglia talla cor tamanho kleur maat kolor rozmiar barva farg
    renk beden цвет материал размер 色 カラー 素材 サイズ 柄 材质 材質 尺码 尺寸 색상 소재 사이즈 لون اللون`,
  /** About a record's origin or its sale, and not about what its image shows. */
  metadata: `${BRAND_WORDS} author photographer camera annotator user source method status licence license
    currency country language availability condition published visibility tax shipping variant variation option mime`,
  measure: `price cost quantity qty stock count weight grams width height position date time confidence score preis menge gewicht prix
    poids precio preco prezzo prijs cena fiyat цена 価格 値段 在庫 数量 价格 價格 가격 سعر السعر`,
  split: 'split set subset partition',
  id: 'id sku code url link handle barcode ean upc gtin isbn asin mpn nummer artikelnr артикул 品番 番号 コード 编号 編號 货号 코드',
};

export type NameHint = keyof typeof HINT_WORDS;

/** These name a property of the record that can be learnt. */
export const TARGET_HINTS: readonly NameHint[] = ['label', 'category', 'kind', 'attribute'];

/** `productType`, `Product type` and `product_type` give the same words. */
export function splitColumnName(name: string): string[] {
  const spaced = name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').normalize('NFKD');
  return (
    spaced
      .replace(/\p{M}/gu, '')
      .replaceAll('ı', 'i')
      .normalize('NFC')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

const HINT_BY_WORD = new Map(
  Object.entries(HINT_WORDS).flatMap(([hint, words]) => splitColumnName(words).map((word) => [word, hint as NameHint])),
);
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]/u;
const UNSPACED_WORDS = [...HINT_BY_WORD.keys()].filter((word) => UNSPACED_SCRIPT.test(word));
const MAX_NAME_WORDS = 4;
const MIN_COMPOUND_PART_LENGTH = 4;

export function getNameHints(name: string): Set<NameHint> {
  const words = splitColumnName(name);
  return new Set(
    words.length > MAX_NAME_WORDS ? [] : words.flatMap(findKnownWords).flatMap((word) => HINT_BY_WORD.get(word) ?? []),
  );
}

/** A compound such as `Produktbild` or `subcategory` means what its last part means. */
function findKnownWords(word: string): string[] {
  if (UNSPACED_SCRIPT.test(word)) return UNSPACED_WORDS.filter((known) => word.includes(known));
  const suffixes = Array.from({ length: word.length - MIN_COMPOUND_PART_LENGTH - 2 }, (_, index) =>
    word.slice(index + 3),
  );
  const known = [word, word.replace(/s$/, ''), ...suffixes].find((candidate) => HINT_BY_WORD.has(candidate));
  return known ? [known] : [];
}

export function isBrandColumnName(name: string): boolean {
  const brandWords = splitColumnName(BRAND_WORDS);
  return splitColumnName(name)
    .flatMap(findKnownWords)
    .some((word) => brandWords.includes(word));
}

export const hasAnyHint = (hints: ReadonlySet<NameHint>, ...requested: NameHint[]): boolean =>
  requested.some((hint) => hints.has(hint));

/** Numbers the names that are empty, repeated or in `reservedNames`. */
export function makeNamesUnique(names: readonly string[], reservedNames: readonly string[] = []): string[] {
  const usedNames = new Set(reservedNames.map(foldCase));
  return names.map((originalName, index) => {
    const baseName = originalName.replace(/\s+/g, ' ').trim() || `Column ${index + 1}`;
    let name = baseName;
    for (let suffix = 2; usedNames.has(foldCase(name)); suffix++) name = `${baseName} ${suffix}`;
    usedNames.add(foldCase(name));
    return name;
  });
}

/** Whether `name` is one that `makeNamesUnique` gives to a column without a name. */
export const isGeneratedName = (name: string): boolean => /^Column \d+$/.test(name);
