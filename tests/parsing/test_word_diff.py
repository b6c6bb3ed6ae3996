from madcap_tui.parsing.highlights import absent_words, edits


def test_word_differences():
    def words(text, spans):
        return [text[start:end] for start, end in spans]

    source = "Frankly, start with a monolith"
    assert words(source, absent_words(source, "A monolith is where to start with.")) == ["Frankly"]
    removed, added = edits("use a big queue", "use a small fast queue")
    assert (words("use a big queue", removed), words("use a small fast queue", added)) == (
        ["big"],
        ["small fast"],
    )
