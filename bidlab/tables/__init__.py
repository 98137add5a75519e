"""Records as tables for the terminal. Names are shown as text, never read as markup."""
