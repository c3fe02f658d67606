package check

// FoldWithRoomFor folds by a glossary that takes only so many more words.
func (h *Host) FoldWithRoomFor(words int) {
	h.fold(&glossary{numbers: map[string]int{}, words: make([]string, glossarySize-words)})
}
