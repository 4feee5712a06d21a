// Exits on an unsupported Node. Plain JavaScript with no imports, so that old versions can run it.
const MIN_NODE_VERSION = 26;

if (parseInt(process.versions.node, 10) < MIN_NODE_VERSION) {
  console.error(
    `Sightwords needs Node ${MIN_NODE_VERSION} or later and this is Node ${process.versions.node}, so install a newer one from https://nodejs.org.`,
  );
  process.exit(1);
}
