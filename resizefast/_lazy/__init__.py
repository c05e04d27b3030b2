"""Images whose steps are noted and not yet done, and the peers' operations as edits of those.

An edit takes a LazyImage and its peer's arguments. It raises Declined, with nothing changed, or notes the step.
"""
