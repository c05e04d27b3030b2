"""The target folder. Only the command's own process changes it; workers fill its staging folder.

results     which files are done, and which may be replaced or removed
inherited   the same for results that predate the ledger
ledger      each result's source, and the state of both
record      the source folder and the settings, in JSON
folder      the lock and the staging folder
"""
