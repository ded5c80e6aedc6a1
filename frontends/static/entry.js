// Posts the secret part of a link. In old syntax, so that an old browser gets as far as being told so.
(function () {
  var RETRY_MS = 3000;
  var form = document.getElementById("entry");
  var link = form.elements.link;

  function enter() {
    // Prolific's ids may have been put before the # as well as after it.
    link.value = location.hash.slice(1) || (/SESSION_ID=/.test(location.search) ? location.search : "");
    if (!link.value) return false;
    document.getElementById("otherwise").hidden = true;
    form.submit();
    return true;
  }

  addEventListener("hashchange", enter);
  if (link.value) {
    setTimeout(form.submit.bind(form), RETRY_MS);
  } else if (!enter() && form.hasAttribute("data-remembers")) {
    var home = localStorage.getItem("useevents-dashboard");
    var page = location.pathname.replace(/^\/dashboard/, "");
    if (/\/at-/.test(home) && !/^\/at-/.test(page)) location.replace(home + page + location.search);
  }
})();
