"""The editor: a local web application in which a user corrects chains."""
