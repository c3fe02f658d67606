package stack

import (
	"regexp"
	"slices"
	"strings"
)

// This file reads what names say of a machine whose databases did not speak for themselves.

var wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)

// Words splits a name at separators, digits and capitals, in lower case.
func Words(name string) []string {
	words := wordPattern.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

var (
	// databaseEnding is for names that run together, as in azweuecpdb01.
	databaseEnding = regexp.MustCompile(`(?:db|dbms|database|syb|ora|ase)(?:host|server|srv|vm|node|pr?o?d|qas|dev)?$|^db`)
	englishEnding  = regexp.MustCompile(`(?:[^a]base|^base|lease|case|phase|chase|aurora|fedora|agora|pandora)$`)
	otherJob       = regexp.MustCompile(`(?:app|apps|ascs|scs|webdisp|web|nfs|storage|jump|jumpbox|iscsi|sbd|router|file|files|fileserver|fileshare)(?:server|srv)?$|^(?:pas|aas|ers)$`)
	// sapDatabaseWord is what SAP's installer calls a directory, whatever the database.
	sapDatabaseWord = regexp.MustCompile(`(?i)sap[_-]?(?:data|log)(?:[^a-z]|disk|$)|log_dir`)
)

// HasOtherJob reports whether a cloud VM's tags or name call it something other
// than a database host, such as an application or file server.
func (h *Host) HasOtherJob() bool {
	if h.VM == nil || Is(h.VM.Purpose, OtherServer) {
		return h.VM != nil
	}
	words := Words(h.VM.Name)
	if Is(h.VM.Purpose, DatabaseServer) || slices.ContainsFunc(words, endsLikeDatabase) {
		return false
	}
	return slices.ContainsFunc(words, otherJob.MatchString)
}

func endsLikeDatabase(word string) bool {
	return databaseEnding.MatchString(word) && !englishEnding.MatchString(word)
}

// DatabaseSign says what makes a cloud VM a likely database host, such as
// "its name". It is empty if nothing does.
func (h *Host) DatabaseSign() string {
	vm := h.VM
	if vm == nil {
		return ""
	}
	if Is(vm.Purpose, DatabaseServer) {
		return vm.Purpose.Origin
	}
	for _, volume := range h.Volumes {
		if !h.Inferred && (sapDatabaseWord.MatchString(volume.Mount) || Within(volume.Mount, "/db2") || Within(volume.Mount, "/sapdb")) {
			return "its mount " + volume.Mount
		}
	}
	for _, disk := range h.Disks {
		if name := disk.Attachment.Value.Name; disk.Kind == DataDisk && sapDatabaseWord.MatchString(name) {
			return "its disk " + name
		}
	}
	switch {
	case h.HasOtherJob():
		return ""
	case vm.NamedForDatabase || slices.ContainsFunc(Words(vm.Name), endsLikeDatabase):
		return "its name"
	case strings.HasPrefix(strings.ToLower(vm.Size.Value), "standard_m"):
		return "its M size"
	case Is(vm.Purpose, SAPServer):
		return vm.Purpose.Origin
	default:
		return ""
	}
}
