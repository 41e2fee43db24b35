"""What Astra remembers of one chat: its log, short-term memory, summaries, documents and examples."""
