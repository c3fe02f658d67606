package acceptance

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"sapwood/internal/base/testenv"
)

// pages returns the text of each page of the manual, by its path in the checkout.
func pages(t *testing.T) map[string]string {
	found := map[string]string{}
	for _, pattern := range []string{"*.md", "*/*.md", "docs/*/*.md"} {
		names, err := fs.Glob(os.DirFS(testenv.Repository()), pattern)
		must(t, err)
		for _, name := range names {
			found[name] = string(read(t, testenv.Repository(name)))
		}
	}
	if found["README.md"] == "" {
		t.Fatal("no README was found")
	}
	return found
}

func blocks(page, language string) (lines []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		lines = append(lines, strings.Split(match[1], "\n")...)
	}
	return lines
}

// TestTranscripts runs each page's console blocks in one shell. Every line that
// they show must be printed, in that order; other lines may come between.
func TestTranscripts(t *testing.T) {
	sh := testenv.Program(t, "sh")
	for name, page := range pages(t) {
		var script, shown []string
		for _, line := range blocks(page, "console") {
			if command, typed := strings.CutPrefix(line, "$ "); typed {
				script = append(script, strings.Replace(command, "go run ./cmd/sapwood", "sapwood", 1))
			} else if line != "..." && line != "" {
				shown = append(shown, line)
			}
		}
		if script == nil {
			if strings.HasPrefix(name, "docs/guides/") {
				t.Errorf("%s has no transcript", name)
			}
			continue
		}
		t.Run(path.Base(name), func(t *testing.T) {
			// A command that shows its exit code may fail.
			command := exec.Command(sh, "-ec", strings.ReplaceAll(strings.Join(script, "\n"), `; echo "exit $?"`, ` && echo exit 0 || echo exit $?`))
			command.Dir = t.TempDir()
			must(t, os.CopyFS(filepath.Join(command.Dir, "examples"), os.DirFS(testenv.Repository("examples"))))
			output, err := command.CombinedOutput()
			for line := range strings.SplitSeq(string(output), "\n") {
				if len(shown) > 0 && line == shown[0] {
					shown = shown[1:]
				}
			}
			if err != nil || len(shown) > 0 {
				t.Errorf("%v; the first line not printed is %q in:\n%s", err, shown[:min(1, len(shown))], output)
			}
		})
	}
}

var invocation = regexp.MustCompile(`(?:^|\| |sudo )sapwood ([^|>#;&]*)`)

// TestCommandsInDocsParse covers the commands that need a live host, which the lab runs.
func TestCommandsInDocsParse(t *testing.T) {
	for _, page := range pages(t) {
		for _, line := range blocks(strings.ReplaceAll(page, "\\\n", " "), "sh") {
			for _, match := range invocation.FindAllStringSubmatch(line, -1) {
				words, err := shell.Fields(match[1], func(string) string { return "" })
				must(t, err)
				sapwood(t, append(words, "--help")...)
			}
		}
	}
}

var link = regexp.MustCompile(`\]\(([^):#]+)[#)]`)

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for name, page := range all {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(testenv.Repository(path.Dir(name), match[1])); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, match[1])
			}
		}
		if strings.HasPrefix(name, "docs/") && !strings.Contains(all["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}
