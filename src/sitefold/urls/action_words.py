"""The words by which a link behind a log-in is judged. Case and accents do not count.

After a record, any word counts as an action unless it is known to show something, so the lists of verbs need not be
whole. They settle the cases in which something else speaks for the link, such as its place among tabs.
"""

import unicodedata


def folded(text: str) -> str:
    """In lower case, and without accents."""
    if text.isascii():
        return text.lower()
    return "".join(
        char for char in unicodedata.normalize("NFKD", text.casefold()) if unicodedata.category(char)[0] != "M"
    )


def _set(words: str) -> frozenset[str]:
    return frozenset(folded(words).split())


# What shows something. A plural does too, and is not listed.
VIEWS = _set("""
    view show display read detail overview summary index list home main dashboard about info information help intro
    introduction welcome preview print printable history timeline activity changelog log diff compare blame revision
    version raw source content text body description spec abstract transcript search find query filter browse tree blob
    download export feed rss atom json xml csv pdf html amp embed full latest recent newest popular top all first last
    previous prev next page wiki blog forum article topic thread story discussion profile people team staff children
    media gallery image photo picture avatar logo icon cover thumbnail thumb video audio file attachment data
    board backlog roadmap calendar agenda schedule gantt chart graph map report status health usage progress coverage
    documentation readme faq glossary syllabus outline toc category tag author product item record entry issue ticket
    document repository code network storage security performance inventory configuration analysis metadata bio
    invoice receipt budget conclusion appendix
    ansicht anzeigen ubersicht verlauf kommentare dateien seite voir afficher apercu historique ver detalle resumen
    historial historico pagina visualizza dettaglio cronologia commenti allegati bekijken overzicht
""")
VIEW_PHRASES = _set("merge-requests release-notes change-log test-results test-cases change-requests read-more")
# After a record, these give an order as often as they show something.
VIEWS_OR_ORDERS = _set("read report")
# These say which things a view shows, as in `time-entries`. Any other first word may be a verb, as in `expire-tokens`.
QUALIFIERS = _set("""
    time access audit api ssh event error pull work line related linked child sub my public private closed past upcoming
    custom order payment billing shipping
""")

# These name a change wherever they stand, but in a manual.
ORDERS = _set("""
    edit delete del rm remove destroy trash purge erase wipe clear empty flush revert rollback undo restore rename
    publish approve reject decline confirm cancel ban enable disable activate deactivate toggle upvote downvote
    subscribe optout buy purchase checkout refund revoke suspend terminate impersonate regenerate disconnect dismiss
    reboot restart shutdown reset resend reorder draftdel veaction
    unpublish unlock unapprove unban unblock unlike unfollow unwatch unsubscribe unsub unstar unpin unassign unarchive
    bearbeiten loschen loeschen entfernen kaufen abonnieren abbestellen stornieren freigeben sperren deaktivieren
    modifier supprimer effacer retirer annuler acheter valider publier desactiver desabonner
    editar eliminar borrar excluir apagar remover cancelar comprar aprobar aprovar publicar desactivar suscribirse
    modifica elimina cancella rimuovi annulla bewerken verwijder verwijderen annuleren usun edytuj smazat radera slet
    poista sil hapus править редактировать удалить купить отменить 編集 削除 编辑 删除 삭제
""")
# These are also nouns or the names of pages, so they count only together with a record or a link that is a control.
VERBS = ORDERS | _set("""
    add create new copy clone duplicate fork move merge split convert change update set save submit send apply make mark
    accept deny assign claim take join leave invite kick promote demote grant transfer share notify remind reply
    lock block mute hide ignore pin star favorite favourite bookmark like vote react thanks follow watch flag pay void
    charge renew extend book close reopen resolve complete finish archive start stop pause resume retry run rerun exit
    quit kill abort trigger execute force power turn switch use sync refresh reload rebuild reindex rotate generate
    build deploy release install uninstall upgrade downgrade migrate import upload backup verify check test scale
    attach detach unlink connect enroll register sign put drop discard truncate expire process
    senden hinzufugen schliessen archivieren ajouter envoyer fermer archiver marquer enviar anadir agregar adicionar
    cerrar fechar marcar archivar invia aggiungi chiudi toevoegen добавить отправить
""")
# What an order is about. It tells `deletepost` from `deleted`, and `markread` from `market`.
OBJECTS = _set("""
    page post msg message topic thread forum comment reply draft issue user account item product file attachment all
    cart basket wishlist subscription notification read unread asread tocart tobasket cache stat log session
""")

# Parts of a path. Beneath these, a verb is the name of a page.
MANUALS = _set("""
    doc docs documentation manual man handbook guide guides tutorial tutorials howto how-to help faq kb wiki learn
    reference commands cli sql runbook runbooks playbooks troubleshooting policies glossary tag
""")
# These stand for the user's own record.
OWN_RECORDS = _set("""
    admin account profile settings preferences my me cart basket wishlist notifications inbox subscription newsletter
    action actions
""")

# A whole part of an address, or the whole text of a link. Signs and spaces between the words do not count.
LOG_OUT = _set("""
    endsession killsession destroysession closesession sessionend sessiondestroy deauth
    abmelden abmeldung ausloggen deconnexion deconnecter sedeconnecter medeconnecter deconnectezvous quitter
    salir cerrarsesion cerrarlasesion finalizarsesion desconectar desconectarse desconexion tancalasessio sortir surt
    sair encerrarsessao terminarsessao finalizarsessao deslogar esci uscita disconnetti disconnettiti disconnessione
    uitloggen afmelden loguit meldaf loggaut loggut logud logaf kirjauduulos uloskirjautuminen logivalja
    wyloguj wylogujsie wylogowanie odhlasit odhlasitse odhlasitsa odhlaseni odhlasenie odjava odjavise kijelentkezes
    kilepes deconectare iesire atsijungti izrakstīties çıkış çıkışyap cikis cikisyap oturumukapat keluar logkeluar
    đăngxuất dangxuat выйти выход выйтиизаккаунта выйтиизсистемы вийти вихід изход одјава vyhod vyiti
    αποσυνδεση εξοδος خروج تسجيلالخروج התנתק התנתקות יציאה लॉगआउट ออกจากระบบ
    ログアウト サインアウト 退出 退出登录 退出登入 登出 注销 註銷 로그아웃
""")
