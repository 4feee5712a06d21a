// Shows a message if the browser cannot run the app. It is unbundled ES5, so that any browser can parse it.
(function () {
  // (module (func (result v128) i32.const 0 i8x16.splat))
  // prettier-ignore
  var SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11];
  var IS_SUPPORTED = {
    'WebAssembly with SIMD': window.WebAssembly && WebAssembly.validate(new Uint8Array(SIMD)),
    'background workers': window.Worker,
    'drawing in the background': window.OffscreenCanvas,
    'splitting text into words': window.Intl && Intl.Segmenter,
    'recent JavaScript': Object.groupBy && Promise.withResolvers && window.AbortSignal && AbortSignal.any,
  };
  var missingFeatures = Object.keys(IS_SUPPORTED).filter(function (feature) {
    return !IS_SUPPORTED[feature];
  });

  var message;
  if (location.protocol === 'file:') {
    message = 'Sightwords cannot run from a file. Start it with "npm start", or put its folder on a web host.';
  } else if (missingFeatures.length > 0) {
    message =
      'This browser cannot run Sightwords, as it lacks ' +
      missingFeatures.join(', ') +
      '. Use a recent Chrome, Edge, Firefox or Safari, without a lockdown mode that turns these off.';
  }
  if (!message) return;

  var alert = document.createElement('p');
  alert.setAttribute('role', 'alert');
  alert.setAttribute('data-fatal', '');
  alert.style.cssText = 'max-width: 32em; margin: 30vh auto; padding: 0 1em; font: 18px/1.5 system-ui, sans-serif';
  alert.textContent = message;
  document.getElementById('root').hidden = true;
  document.body.appendChild(alert);
})();
