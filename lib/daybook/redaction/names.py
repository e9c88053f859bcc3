"""The names that secrets go by, in identifiers and in common human languages."""

from functools import lru_cache
from typing import NamedTuple

from daybook.redaction.spans import compiled, places

# What a name promises of its value.
PASSWORD = "password"  # anything that a person may choose
TOKEN = "token"  # something made by a machine, as a rule
VAGUE = "vague"  # often no secret at all, so only a long random value counts
PIN = "pin"  # a few digits


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CUES = (
    "pass pw psw secret token key cred auth pin psk cookie bearer salt _pat seed mnemonic"
    " pepper appid sessid sessionid"
).split()
_PASSWORD_ENDS = ("password", "passwd", "passphrase", "passcode", "passwort", "passord", "pword")
_PASSWORD_WORDS = _words(
    "pw psw pswd psk passe sshpass requirepass masterauth storepass keypass srcstorepass"
    " deststorepass dbpass rootpw bindpw userpass authpass privpass dbpwd mnemonic"
)
_TOKEN_ENDS = (
    "token",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authkey",
    "appkey",
)
_TOKEN_WORDS = _words("credential credentials creds cred bearer pat authorization secrets apikeys")
_VAGUE_WORDS = _words(
    "key keys tokens auth cookie salt pepper seed sessionid sessid phpsessid jsessionid"
)
_SECRET_KEYS = _words(
    "api access private priv account auth signing encryption master license licence app"
    " application client consumer shared preshared subscription admin service hmac jwt crypto aes"
    " deploy activation recovery unseal root webhook session stream product"
)
_CHOSEN_SECRETS = _words(
    "client jwt app session cookie shared signing webhook auth hmac api radius"
)
# Before "key" or "token", these say that it opens nothing.
_HARMLESS_BEFORE = _words(
    "public pub publishable site cache idempotency foreign partition sort object row dedup dedupe"
    " routing host page next pagination continuation cursor sync cancellation cancel resume max"
    " min num total input output eos bos pad unk mask sep design lock storage s3 file map hash"
    " index unique lookup translation i18n message issue project shard gpg pgp kms fencing recv"
    " by websocket socket"
)
# After a secret's name, these make it the name of something else.
_DESCRIPTORS = _words(
    "id ids name names file path dir url uri endpoint hash digest sha sha256 md5 checksum"
    " fingerprint length len type kind ttl ref arn count limit size version field label prefix"
    " suffix header env var policy pattern regex format error message hint expiry expires at"
    " method mode provider sock address algorithm stdin prompt placeholder usage source manager"
    " store commit rev"
)
_SAME_THING = _words(
    "value val prod production dev staging live old new base b64 base64 hex raw plain data str"
)
_OTHER_PASSES = _words(
    "first second third one single multi two render compiler test tests num total n low high band"
    " boarding fastcgi uwsgi scgi grpc"
)
# With "pass", these make a word of another meaning.
_PASS_WORDS = _words(
    "by com encom sur tres over under sub re out un must all x get ask no pre post"
)

# These start the name of a setting, a label or an action.
_ABOUT_A_PASSWORD = _words("has is use ask require show hide forgot change toggle invalid missing")

_FOREIGN = {
    PASSWORD: (
        "kennwort wachtwoord senha contrasena salasana haslo heslo parola sifre sandi mdp"
        " adgangskode laluan"
    ),
    TOKEN: "clave chave chiave jeton segredo sleutel geheim",
}
_FOREIGN_BEYOND_ASCII = {
    PASSWORD: (
        "парол 密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 비번 contraseña hasło lösenord"
        " şifre jelszó khẩu κωδικός पासवर्ड รหัสผ่าน סיסמ المرور السر رمز lozinka"
    ),
    TOKEN: (
        "токен ключ секрет 密钥 密鑰 秘钥 金鑰 令牌 トークン キー シークレット 秘密鍵 토큰 키"
        " schlüssel clé khóa مفتاح"
    ),
}
_FOREIGN_KINDS = {
    word: kind
    for vocabulary in (_FOREIGN, _FOREIGN_BEYOND_ASCII)
    for kind, words in vocabulary.items()
    for word in words.split()
}
CUES = {*_CUES, *_FOREIGN_KINDS}

_TALK_REACH = 130
_SHORTEST_TOKEN = 8
_LONGEST_NAME = 80
_IDENTIFIER = "abcdefghijklmnopqrstuvwxyz0123456789_-"


class Name(NamedTuple):
    start: int
    end: int
    kind: str


def find(text: str, lower: str, cues: set[str], most: int) -> list[Name] | None:
    """The secrets' names in a text that holds these of the CUES, or None if there are too many."""
    found = {}
    for cue in filter(cues.__contains__, _CUES):
        for at in places(lower, cue):
            start = at - _run(lower[max(at - _LONGEST_NAME, 0) : at][::-1])
            end = at + _run(lower[at : at + _LONGEST_NAME])
            if end not in found and (kind := _kind_in_place(text, start, end)):
                found[end] = Name(start, end, kind)
            if len(found) > most:
                return None
    for word in sorted(cues & _FOREIGN_KINDS.keys()):
        found.update({name.end: name for name in _foreign(lower, word, _FOREIGN_KINDS[word])})
    if len(found) > most:
        return None
    return sorted(name for name in found.values() if not _is_only_talk(text, name))


def _is_only_talk(text: str, name: Name) -> bool:
    """Most tokens and keys are merely spoken of, with nothing nearby that could be one."""
    if name.kind not in (TOKEN, VAGUE) or text[name.start] == "-":
        return False
    after = text[name.end : name.end + 3]
    if not (after[:1] == " " and after[1:].isalpha()) and after[:2] not in (". ", ".\n", "."):
        return False
    nearby = text[max(name.start - _TALK_REACH, 0) : name.end + _TALK_REACH]
    return not any(map(_is_unlike_a_word, nearby.split()))


def _is_unlike_a_word(word: str) -> bool:
    if len(word) < _SHORTEST_TOKEN:
        return False
    return any(map(str.isdigit, word)) or sum(map(str.isupper, word)) > 2


def _run(lower: str) -> int:
    return len(lower) - len(lower.lstrip(_IDENTIFIER))


def _foreign(lower: str, word: str, kind: str) -> list[Name]:
    # These words take endings, except in scripts that put no space between words.
    ending = compiled(r"[a-zа-яçışüה]{0,4}(?![a-zа-я])")
    matches = ((at, ending.match(lower, at + len(word))) for at in places(lower, word))
    if word[0] >= "\u0e00":
        return [Name(at, at + len(word), kind) for at, _ in matches]
    # Only a long word is recognised at the end of a compound.
    whole = [
        (at, match) for at, match in matches if len(word) > 7 or not lower[at - 1 : at].isalnum()
    ]
    return [Name(at, match.end(), kind) for at, match in whole if match]


def _kind_in_place(text: str, start: int, end: int) -> str | None:
    name = text[start:end].rstrip("-")
    kind = kind_of(name)
    if not kind:
        return None
    if name.lower() == "pass":
        lead = text[max(start - _LONGEST_NAME, 0) : start].lower()
        if lead.endswith("--- ") or (name.isupper() and text.startswith(" ", end)):
            return None  # a test's result
        in_list = lead.endswith(", ") and not text.startswith(" `", end)
        if in_list or compiled(r"(?:user|login)\w*[\"']? ?[:=]").search(lead):
            return PASSWORD
    if (
        name == "secret"
        and text[start - 1 : start] == ":"
        and text[start - 2 : start - 1].isdigit()
    ):
        return None  # part of a cloud resource's name
    if name.lower() in ("key", "keys", "token", "secret", "pass") and text[start - 1 : start] in (
        " ",
        ".",
    ):
        # "API key", "public key", "smtp.pass": the word before belongs to the name.
        before = text[max(start - 20, 0) : start - 1].rpartition(" ")[2].strip("*\"'`(").lower()
        if not before.replace(".", "").isalpha():
            return kind
        if name.lower() != "pass" or text[start - 1] == ".":
            return kind_of(f"{before}_{name}")
    return kind


@lru_cache(maxsize=4096)
def kind_of(name: str) -> str | None:
    """What an identifier such as `dbPassword` or `X-Api-Key` promises, if it names a secret."""
    lower = name.lower()
    if not any(map(lower.__contains__, _CUES)) and lower != "pat":
        return _FOREIGN_KINDS.get(lower.rpartition("_")[2])
    words = _words_of(name)
    while words and words[-1] in _SAME_THING:
        words.pop()
    if lower in ("_auth", "basic_auth", "http_auth"):  # these hold a name and a password
        return TOKEN
    if not words or ("public" in words[-3:-1] and words[-1] in ("key", "token")):
        return None
    if kind := _kind_of_last(words):
        return kind
    if words[-2:] == ["secret", "string"]:
        return TOKEN
    if words[-2:] == ["secret", "id"] or name == "appid":
        return VAGUE
    if words[-1] in _DESCRIPTORS:
        return None
    # TOKEN_FOR_BILLING: the rest says which one it is.
    earlier = {_kind_of_last(words[:count]) for count in range(1, len(words))}
    if PASSWORD in earlier:
        return TOKEN
    if TOKEN in earlier:
        return VAGUE
    return None


def _words_of(name: str) -> list[str]:
    words = name.replace("-", "_").split("_")
    in_one_case = name.islower() or name.isupper() or name.istitle()
    if not in_one_case or not all(map(str.isalpha, words)):
        words = compiled(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*").findall(name)
    return [word.lower() for word in words]


def _kind_of_last(words: list[str]) -> str | None:
    last = words[-1].rstrip("0123456789")
    before = "".join(words[-2:-1])
    if last.endswith(_PASSWORD_ENDS) or last in _PASSWORD_WORDS:
        if words[0] in _ABOUT_A_PASSWORD and len(words) > 1:
            return TOKEN
        return PASSWORD
    if _is_owned_password(last):
        return PASSWORD
    if last in ("pass", "pwd", "passwords"):
        if before in _OTHER_PASSES:
            return None
        if before or last != "pass":
            return PASSWORD
        return TOKEN
    if last in ("pin", "pincode"):
        return PIN
    if last in ("key", "keys", "token", "tokens") and before in _HARMLESS_BEFORE:
        return None
    if (before, last) == ("secret", "key") or (last == "secret" and before in _CHOSEN_SECRETS):
        return PASSWORD
    if last in ("key", "keys") and before in _SECRET_KEYS:
        return TOKEN
    if last.endswith(_TOKEN_ENDS) or last in _TOKEN_WORDS:
        return TOKEN
    if last in _VAGUE_WORDS:
        return VAGUE
    return None


def _is_owned_password(word: str) -> bool:
    """`adminpass`, `wifipw` or `smtppwd`, written as one word."""
    if word.endswith(("pw", "pwd")):
        return word not in ("pw", "pwd", "oldpwd") and not word.startswith("get")
    owner = word.removesuffix("pass")
    return owner not in ("", word) and owner not in _OTHER_PASSES and owner not in _PASS_WORDS


def describes(field: str) -> bool:
    """Whether a field under a secret's name, such as `name` or `client_id`, is about the secret."""
    return field.endswith(("id", "name", "user")) or field.rpartition("_")[2] in _DESCRIPTORS
