"""An OAuth2 authorisation server on loopback."""

import base64
import hashlib
import secrets
import threading
from urllib.parse import urlencode

from flask import Flask, redirect, request
from werkzeug.serving import make_server

_DOVECOT = """
introspection_url = {url}/introspect
introspection_mode = post
force_introspection = yes
username_attribute = sub
active_attribute = active
active_value = true
"""


class AuthorisationServer:
    """Demands PKCE, and takes each refresh token once. Use it in a `with`.

    Its access tokens are all `access_token`, or each a new one if that is None. With `asks`, the
    user must press a button on its pages.
    """

    def __init__(self, access_token=None, asks=False):
        self.refresh_token, self.refreshes = None, 0
        self.access_token, self.secret, self.consents = access_token, None, True
        self.device_answers = ["authorization_pending", "slow_down"]
        self.user, self.valid_tokens = "", set()
        self._asks, self._has_consent = asks, not asks
        app = Flask(__name__)
        app.route("/authorize", methods=["GET", "POST"])(self.authorize)
        app.route("/enter", methods=["GET", "POST"])(self.enter)
        app.post("/device")(self.device)
        app.post("/token")(self.token)
        app.post("/introspect")(self.introspect)
        self._http = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self._http.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()

    def options(self):
        """Return the options of `sorterd login` that name this server."""
        urls = [f"--{name}-url={self.url}/{name}" for name in ("authorize", "device", "token")]
        return ["--client-id=app", "--scope=mail", *urls]

    def for_dovecot(self, folder):
        """Return the config with which a Dovecot asks this server whether a token is good."""
        (folder / "oauth2.conf").write_text(_DOVECOT.format(url=self.url))
        lines = "driver = oauth2", "mechanisms = xoauth2", f"args = {folder}/oauth2.conf"
        return "\n".join(["passdb {", *lines, "}"])

    def authorize(self):
        if self._asks and request.method == "GET":
            return "<form method=post><button>Allow</button></form>"
        self.asked = asked = request.args
        answer = {"code": "c0de"} if self.consents else {"error": "access_denied"}
        return redirect(f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}")

    def device(self):
        assert (request.form["client_id"], request.form["scope"]) == ("app", "mail")
        codes = {"device_code": "d3v", "user_code": "ABCD-EFGH", "interval": 0.05}
        return codes | {"verification_uri": f"{self.url}/enter", "expires_in": 60}

    def enter(self):
        self._has_consent = request.form.get("code") == "ABCD-EFGH"
        return "<form method=post><input name=code><button>Allow</button></form>"

    def token(self):
        form = request.form
        if (form["client_id"], form.get("client_secret")) != ("app", self.secret):
            return {"error": "invalid_client"}, 401
        if form["grant_type"] == "authorization_code":
            hashed = hashlib.sha256(form["code_verifier"].encode()).digest()
            challenge = base64.urlsafe_b64encode(hashed).rstrip(b"=").decode()
            expected = "c0de", self.asked["code_challenge"], self.asked["redirect_uri"]
            is_valid = (form["code"], challenge, form["redirect_uri"]) == expected
        elif form["grant_type"] == "refresh_token":
            is_valid = form["refresh_token"] == self.refresh_token
            self.refreshes += 1
        elif not self._has_consent:
            return {"error": "authorization_pending"}, 400
        elif self.device_answers and not self._asks:
            return {"error": self.device_answers.pop(0)}, 400
        else:
            is_valid = form["device_code"] == "d3v"
        if not is_valid:
            return {"error": "invalid_grant"}, 400
        self.refresh_token = f"refresh-{self.refreshes}"
        self.valid_tokens.add(token := self.access_token or secrets.token_hex())
        tokens = {"access_token": token, "refresh_token": self.refresh_token}
        return tokens | {"token_type": "Bearer", "expires_in": 3600}

    def introspect(self):
        return {"active": request.form["token"] in self.valid_tokens, "sub": self.user}
