"""Tells which mail folders are topics, and which only say what became of a message."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from sorterd.errors import UsageError
from sorterd.stores.patterns import caseless, covers
from sorterd.stores.settings import StoreSettings

_OUTGOING = (
    # Sent
    "sent, sent items, sent mail, sent messages, sent-mail, sentmail, gesendet, "
    "gesendete elemente, gesendete objekte, envoyés, éléments envoyés, messages envoyés, "
    "enviados, enviadas, elementos enviados, itens enviados, inviata, inviati, posta inviata, "
    "verzonden, verzonden items, skickat, sendt, lähetetyt, wysłane, elementy wysłane, "
    "odeslané, отправленные, 送信済み, 送信済みアイテム, 已发送, 已发送邮件, 보낸 편지함, "
    "outbox, unsent messages, postausgang, boîte d'envoi, bandeja de salida, caixa de saída, "
    "posta in uscita, postvak uit, utkorgen, udbakke, utboks, skrzynka nadawcza, исходящие, "
    "送信トレイ, 发件箱, "
    # Drafts
    "drafts, draft, entwürfe, brouillons, borradores, rascunhos, bozze, concepten, utkast, "
    "kladder, luonnokset, robocze, wersje robocze, koncepty, черновики, 下書き, 草稿, 草稿箱"
)
_SET_ASIDE = (
    # Trash
    "trash, bin, deleted, deleted items, deleted messages, expunged, papierkorb, gelöscht, "
    "gelöschte elemente, gelöschte objekte, corbeille, éléments supprimés, papelera, "
    "elementos eliminados, lixeira, itens excluídos, cestino, posta eliminata, prullenbak, "
    "verwijderde items, papperskorgen, papirkurv, roskakori, kosz, elementy usunięte, koš, "
    "корзина, удаленные, удалённые, ゴミ箱, 削除済みアイテム, 已删除, 已删除邮件, 휴지통, "
    # Junk
    "junk, junk email, junk e-mail, junk mail, junk-e-mail, spam, bulk, bulk mail, "
    "spamverdacht, indésirables, courrier indésirable, pourriel, correo no deseado, "
    "lixo eletrônico, posta indesiderata, ongewenste e-mail, skräppost, roskaposti, спам, "
    "迷惑メール, 垃圾邮件, "
    # Archive
    "archive, archives, archiv, archivo, arquivo, archivio, archief, arkiv, arkisto, archiwum, "
    "архив, アーカイブ"
)
_VIEWS = "all mail, [gmail], [google mail]"
_AT_THE_TOP = (
    "notes, templates, queue, snoozed, scheduled, starred, all, recovered messages, "
    # Exchange names its own folders in the user's language, and marks none of these.
    "sync issues, synchronisierungsprobleme, problèmes de synchronisation, "
    "problemas de sincronización, problemas de sincronização, problemi di sincronizzazione, "
    "synchronisatieproblemen, synkroniseringsproblem, synkroniseringsproblemer, "
    "synkroniseringsfejl, synkronointiongelmat, problemy z synchronizacją, "
    "problémy se synchronizací, szinkronizálási problémák, eşitleme sorunları, "
    "ошибки синхронизации, 同期の問題, 同期の失敗, 同步问题, 同步問題, 동기화 문제, "
    "conversation history, verlauf der unterhaltung, unterhaltungsverlauf, "
    "aufgezeichnete unterhaltungen, historique des conversations, historial de conversaciones, "
    "histórico de conversa, histórico de conversas, cronologia conversazioni, "
    "gespreksgeschiedenis, konversationshistorik, samtaleoversigt, samtalehistorik, samtalelogg, "
    "keskusteluhistoria, historia konwersacji, historie konverzací, журнал бесед, 会話の履歴, "
    "对话历史记录, 대화 내용, rss feeds, rss subscriptions, rss-feeds, rss-abonnements, flux rss, "
    "fuentes rss, feed rss, rss-kanalen, rss-каналы, rss フィード, rss 源"
)
_SYNC = re.compile(r"s[iyü]n[chk]+r|синхрон|συγχρον|סי?נכרון|مزامن|ซิงค์|đồng bộ", re.IGNORECASE)
_BELOW_SYNC_ISSUES = 3
"""In any other language, Sync Issues is known by such a word and by having this many subfolders."""
# Exchange shows its other kinds of data as mail folders. Elsewhere these are ordinary names.
_CALENDAR = (
    "calendar, kalender, calendrier, calendario, calendário, agenda, kalenteri, kalendarz, "
    "kalendář, naptár, takvim, календарь, 予定表, 日历, 行事曆, 일정, kalendár, "
    "kalendar, koledar, календар, ημερολόγιο, לוח שנה, التقويم"
)
_CONTACTS = (
    "contacts, kontakte, contactos, contatos, contatti, contactpersonen, kontakter, "
    "kontaktpersoner, yhteystiedot, kontakty, névjegyek, kişiler, контакты, 連絡先, 联系人, "
    "連絡人, 연락처, kontakti, persoane de contact, контакти, επαφές, אנשי קשר, جهات الاتصال"
)
_OTHER_GROUPWARE = (
    "suggested contacts, vorgeschlagene kontakte, contacts suggérés, "
    "tasks, aufgaben, tâches, tareas, tarefas, attività, taken, uppgifter, opgaver, oppgaver, "
    "tehtävät, zadania, úkoly, feladatok, görevler, задачи, タスク, 任务, 工作, 작업, "
    "journal, diario, diário, logboek, päivyri, dziennik, deník, napló, günlük, дневник, "
    "ジャーナル, 日记, 日誌, 업무 일지, notizen, notas, anotações, note, notities, anteckningar, "
    "noter, notater, muistiinpanot, notatki, poznámky, feljegyzések, notlar, заметки, メモ, 便笺, "
    "記事, 메모"
)


def _names(*lists: str) -> frozenset[str]:
    return frozenset(caseless(", ".join(lists)).split(", "))


_ANYWHERE, _TOP = _names(_OUTGOING, _SET_ASIDE, _VIEWS), _names(_AT_THE_TOP)
_SET_ASIDE_NAMES = _names(_SET_ASIDE)
_CALENDAR_NAMES, _CONTACTS_NAMES = _names(_CALENDAR), _names(_CONTACTS)
_GROUPWARE = _names(_CALENDAR, _CONTACTS, _OTHER_GROUPWARE)


def is_set_aside(levels: Iterable[str]) -> bool:
    """Return whether some level of a folder's name says Archive, Junk or Trash."""
    return not _SET_ASIDE_NAMES.isdisjoint(map(caseless, levels))


class Topics:
    """Holds the paths that are topics in one mailbox. The server calls the `marked` special."""

    def __init__(
        self, settings: StoreSettings, paths: Collection[str], marked: Collection[str] = ()
    ) -> None:
        self._settings = settings
        names = set(map(caseless, paths))
        self._groupware = bool(names & _CALENDAR_NAMES and names & _CONTACTS_NAMES)
        parents = Counter(path.partition("/")[0] for path in paths if path.count("/") == 1)
        like_sync_issues = (name for name in parents if parents[name] == _BELOW_SYNC_ISSUES)
        sync_issues = filter(_SYNC.search, like_sync_issues if self._groupware else ())
        self._marked = tuple(f"{path}/" for path in (*marked, *sync_issues))

    def __contains__(self, path: str) -> bool:
        exclude, include = self._settings.exclude, self._settings.include
        if not path or (exclude and covers(exclude, path)):
            return False
        special = f"{path}/".startswith(self._marked) or _named_special(path, self._groupware)
        return not special or covers(include, path)

    def require(self, path: str) -> None:
        if path not in self:
            raise UsageError(
                f"{path!r} is a special or excluded mail folder, not a topic. To file into it, "
                "add it to `include` or take it out of `exclude`."
            )


@lru_cache(maxsize=8192)
def _named_special(path: str, groupware: bool) -> bool:
    parts = caseless(path).split("/")
    top = caseless(path).removeprefix("inbox/").partition("/")[0]
    return (
        parts[-1] == "inbox"
        or not _ANYWHERE.isdisjoint(parts)
        or top in _TOP
        or (groupware and top in _GROUPWARE)
    )
