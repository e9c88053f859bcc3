"""What a host writes about a whole conversation, by kind."""

NAME = "name"  # a title that the user gave
TITLE = "title"
RECAP = "recap"  # where the work stands
COMPACTION = "compaction"  # what the model is left with of the earlier turns
KINDS = (NAME, TITLE, RECAP, COMPACTION)
