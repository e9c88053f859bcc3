"""Secrets given to a command under a flag whose name does not say so."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from daybook.redaction.spans import LONGEST_LINE, Span, compiled, places

# For each flag, the commands to which it gives a password.
_PASSWORD_FLAGS = {
    "-p": (
        r"mysql\w*|mariadb[\w-]*|sshpass(?! .* (?:ssh|scp|rsync|sftp))|mongo\w*|login|cqlsh"
        r"|7z[az]?|unrar|rar|influx|cypher-shell|rabbitmqadmin|security|useradd|usermod|plink"
        r"|psexec|evil-winrm|xfreerdp|ncftp\w*|nats|rdesktop|twine|pihole"
    ),
    "-P": r"sqlcmd|bcp|isql|osql|tsql|unzip|zip|ipmitool|mosquitto_\w+|ssh-keygen|security|mqtt",
    "-w": r"ldap\w+|add-\w+-password",
    "-W": r"ldap\w+",
    "-s": r"ldappasswd|slappasswd",
    "-a": r"redis-\w+|valkey-\w+|keydb-\w+|ldappasswd",
    "-A": r"snmp\w+",
    "-X": r"snmp\w+",
    "-c": r"snmp\w+",
    "-N": r"ssh-keygen",
    "-k": r"openssl|nuget|unlock-keychain",
    "-K": r"openssl",
    "-t": r"codecov",
    "-b": r"secret set",
    "--body": r"secret set",
    "--value": r"secret \w+|secrets \w+|SecureString|put-parameter",
}
# These take USER:PASSWORD.
_LOGIN_FLAGS = {
    "-u": r"curl|lftp",
    "--user": r"curl|etcdctl|smbclient",
    "-U": r"curl|smb\w+|rpcclient|net",
    "--proxy-user": r"curl",
    "-a": r"http|https|xh",
    "--auth": r"http|https|xh",
}
_FLAGS = {*_PASSWORD_FLAGS, *_LOGIN_FLAGS}
_LONGEST_FLAG = max(map(len, _FLAGS))


def find(text: str) -> Iterator[Span]:
    done = 0
    for start in places(text, " -"):
        flag = _flag(text, start + 1)
        if start < done or flag not in _FLAGS:
            continue
        at = start + 1 + len(flag)
        if text.startswith((" ", "="), at):
            at += 1
        has_value = text[at : at + 1].strip() not in ("", "-")
        if has_value and (span := _given(text, flag, start, at)):
            done = span[1]
            yield span


def _flag(text: str, at: int) -> str:
    """A short flag's value may follow it with no space."""
    if not text.startswith("--", at):
        return text[at : at + len("-p")]
    return text[at : at + _LONGEST_FLAG + 1].replace("=", " ").partition(" ")[0]


def _command_before(text: str, at: int) -> str:
    lead = text[max(at - LONGEST_LINE, 0) : at].replace("\\\n", " ")
    for separator in ("\n", "| ", "&& ", "; "):
        lead = lead.rpartition(separator)[2]
    return lead


@cache
def _starts(programs: str) -> list[str]:
    """The plain letters with which each alternative starts. None of these may be optional."""
    return ["".join(takewhile(str.isalnum, program)) for program in programs.split("|")]


def _runs(programs: str | None, command: str) -> bool:
    if not programs or not any(map(command.__contains__, _starts(programs))):
        return False
    return bool(compiled(rf"(?<![\w-])(?:{programs})(?:\.exe)?(?![\w:/-])").search(command))


def _given(text: str, flag: str, start: int, at: int) -> Span | None:
    command = _command_before(text, start)
    is_login = _runs(_LOGIN_FLAGS.get(flag), command)
    is_known = _runs(_PASSWORD_FLAGS.get(flag), command)
    # Whatever the program, -p beside a user's name is a password if it looks like one.
    has_user = flag in ("-p", "-P") and any(user in command for user in (" -u ", " -U ", " --user"))
    if not (is_login or is_known or has_user):
        return None
    from daybook.redaction import literals, names, values  # late: few flags get this far

    literal = literals.read(text, at)
    if not literal or (
        compiled(r"[\d.:]{1,30}(?:/\w+)?").fullmatch(literal.value) and not _is_pin(literal.value)
    ):
        return None
    begin, end = literals.span(text, literal)
    surety = values.LIKELY
    if is_login:
        user = compiled(r"[^:%,\s]*+[:%,]").match(literal.value)
        if not user:
            return None
        if user.end() == len(literal.value):  # an API key as the user, and no password
            end -= 1
        else:
            begin += user.end()
            surety = values.CERTAIN
    elif is_known and (literal.quoted or _is_sure(command, attached=text[at - 1] not in " =")):
        surety = values.CERTAIN
    if values.is_secret(text[begin:end], names.PASSWORD, surety):
        return begin, end
    return None


def _is_pin(value: str) -> bool:
    """Too long for a port."""
    return value.isdigit() and len(value) > len("65535")


def _is_sure(command: str, attached: bool) -> bool:
    """Whether even a plain word is the password. `mysql -p shop` names a database."""
    if _runs(r"mysql\w*|mariadb[\w-]*", command):
        return attached
    return not attached and _runs(
        r"sshpass|docker login|podman login|az login|oc login|registry login|\w+-keychain"
        r"|redis-cli|ldap\w+|sqlcmd",
        command,
    )
