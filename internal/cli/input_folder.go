package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sapwood/internal/base/config"
	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/recognise"
)

// folder is the entries of a folder that was named as an input.
type folder struct {
	// files are read. The others are not.
	files, subfolders, hidden, special, reports []string
	config                                      string
}

// listFolder takes an argument that is no folder for its only file.
func (a *session) listFolder(argument string) (folder, error) {
	if info, err := os.Stat(argument); argument == "-" || err != nil || !info.IsDir() {
		return folder{files: []string{argument}}, nil
	}
	entries, err := os.ReadDir(argument)
	if err != nil {
		return folder{}, textfile.WithoutPath(err)
	}
	var f folder
	for _, entry := range entries {
		name := filepath.Join(argument, entry.Name())
		switch info, err := os.Stat(name); {
		case strings.HasPrefix(entry.Name(), "."):
			f.hidden = append(f.hidden, entry.Name())
		case entry.Name() == config.DefaultFile:
			f.config = name
		case os.SameFile(info, streamInfo(a.stdout)) && info.Size() == 0: // the report that is being written
		case holdsSomething(info) && isReport(name):
			f.reports = append(f.reports, entry.Name())
		case err != nil || info.Mode().IsRegular():
			f.files = append(f.files, name)
		case info.IsDir():
			f.subfolders = append(f.subfolders, name)
		default:
			f.special = append(f.special, entry.Name())
		}
	}
	return f, nil
}

func (a *session) filesOf(argument string) ([]string, error) {
	f, err := a.listFolder(argument)
	if err == nil && len(f.files) == 0 {
		err = errors.New("the folder holds no files")
	}
	return f.files, err
}

// passedOver says what the folders among the arguments hold that is not read.
// configFile is the value of --config.
func (a *session) passedOver(arguments []string, configFile string) (notes []string) {
	given := map[string]bool{}
	for _, argument := range arguments {
		given[filepath.Clean(argument)] = true
	}
	for _, argument := range arguments {
		f, err := a.listFolder(argument)
		if err != nil || archive.IsUnpacked(argument) {
			continue
		}
		var subfolders []string
		for _, name := range f.subfolders {
			if !given[name] {
				subfolders = append(subfolders, name)
			}
		}
		if len(subfolders) > 0 {
			notes = append(notes, "Subfolders are not read unless they are named as inputs: "+strings.Join(subfolders, ", ")+".")
		}
		if names := slices.Concat(f.hidden, f.special); len(names) > 0 {
			notes = append(notes, fmt.Sprintf("Passed over in %s, as hidden or no plain file: %s.", argument, strings.Join(names, ", ")))
		}
		if len(f.reports) > 0 {
			notes = append(notes, fmt.Sprintf("Passed over in %s, as sapwood's own reports: %s.", argument, strings.Join(f.reports, ", ")))
		}
		if f.config != "" && !isOneFile(f.config, cmp.Or(configFile, config.DefaultFile)) {
			notes = append(notes, fmt.Sprintf("%s was not applied. To apply it, add --config %[1]s.", f.config))
		}
	}
	return notes
}

func isReport(name string) bool {
	file, content, err := openWhole(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return recognise.IsReport(content)
}

func openWhole(name string) (*os.File, *io.SectionReader, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, textfile.WithoutPath(err)
	}
	size, _ := file.Seek(0, io.SeekEnd)
	return file, io.NewSectionReader(file, 0, size), nil
}

func isOneFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
