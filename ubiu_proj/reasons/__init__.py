"""Why a mention was linked as it was."""
