package formattest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sapwood/internal/base/testenv"
	"sapwood/internal/judge/check"
)

// tab is a report open in Chromium, which can resolve no name.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, result check.Result) tab {
	t.Helper()
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.NoSandbox, chromedp.WindowSize(1280, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, written(t, "html", result), 0o600); err != nil {
		t.Fatal(err)
	}
	page, messages := tab{t, ctx}, chromedp.Console(ctx)
	// A script's error, or anything that the page tries to load, shows on the console.
	t.Cleanup(func() {
		page.do(chromedp.Evaluate[chromedp.Void](`console.log("end")`))
		for message, err := range messages {
			if err != nil || message.Text == "end" {
				break
			}
			t.Errorf("on the console: %s", message)
		}
	})
	page.do(chromedp.Navigate("file://" + file))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// search sends the slash as one event, as a keyboard does. KeyEvent would type it even if the page takes the key.
func (p tab) search(words string) {
	p.Helper()
	must(chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"}))
	p.press(words)
}

func (p tab) value(expression string) string {
	p.Helper()
	got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return got
}

// expect waits a while for the value, since the page acts on some events later.
func (p tab) expect(expression string, want any) {
	p.Helper()
	for try := 0; p.value(expression) != fmt.Sprint(want); try++ {
		if time.Sleep(100 * time.Millisecond); try == 100 {
			p.Fatalf("%s is %q, want %q", expression, p.value(expression), fmt.Sprint(want))
		}
	}
}

func (p tab) tabTo(selector string) {
	p.Helper()
	for range 40 {
		if p.press(kb.Tab); p.value(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
	}
	p.Fatalf("the Tab key does not reach %s", selector)
}

func texts(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent.trim()).join('|')", selector)
}

func count(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).length", selector)
}

const overflows = "document.documentElement.scrollWidth > innerWidth"

func TestOneHostInTheBrowser(t *testing.T) {
	p := open(t, estate(1))
	p.expect(texts("h1"), "Storage check: db0000")
	// The VM binds the data volume. On the log, the disk binds one side and the VM the other.
	p.expect(texts(".volume:nth-of-type(1) .binds > :is(b, mark)"),
		"VM Standard_E8s_v3|Volume capped at 12,800 IOPS vm-uncached-iops|Volume capped at 128 MiB/s vm-cached-throughput")
	p.expect(texts(".volume:nth-of-type(2) li .binds mark, .volume:nth-of-type(2) .vm mark"),
		"Volume capped at 2,300 IOPS disk-iops|Volume capped at 128 MiB/s vm-cached-throughput")

	must(chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
	}))
	p.tabTo("[name=dialect]")
	p.press(kb.ArrowRight)
	p.tabTo(".fix > summary")
	p.press(kb.Enter)
	p.expect(count("pre.tool"), 0)
	p.tabTo(".for-powershell button")
	p.press(kb.Enter)
	p.expect("document.activeElement.textContent", "Copied")
	p.expect("await navigator.clipboard.readText() === document.activeElement.previousSibling.textContent", true)
	p.expect("(await navigator.clipboard.readText()).includes(`Get-AzVM -ResourceGroupName 'sap-rg' -Name 'db0000'`)", true)

	p.value(`addEventListener("beforeprint", () => window.closedInPrint = document.querySelectorAll("details:not([open])").length)`)
	if pdf := must(chromedp.Run(p.ctx, chromedp.PrintToPDF())); !strings.HasPrefix(string(pdf), "%PDF") {
		t.Error("it does not print")
	}
	p.expect("window.closedInPrint", 0)
	p.expect(count(".fix[open]"), 1)

	p.do(chromedp.EmulateViewport(390, 800))
	p.expect(overflows, false)
}

func TestThousandHostsByKeyboard(t *testing.T) {
	p := open(t, estate(1000))
	p.expect(texts("#shown"), "1,000 of 1,000 shown")
	p.expect(texts(".tiles .fail b"), "250 hosts")
	p.expect(count(".grid tbody tr"), 1000)
	p.expect("document.querySelectorAll('.volume').length", 0) // none is built before it is opened
	p.expect(overflows, false)

	p.tabTo("[data-rule=fstab-device]")
	p.press(kb.Enter)
	p.expect(count(".host"), 250)
	p.search("DB099")
	p.expect(texts(".grid tbody th a"), "db0992|db0996")
	p.press(kb.Enter, kb.ArrowDown, kb.ArrowRight, kb.ArrowRight, kb.Enter)
	p.expect("document.activeElement.closest('.host')?.querySelector('h3').textContent", "db0996")
	p.expect("document.activeElement.querySelector('h5').textContent.startsWith('fail disk-caching')", true)
	p.expect("document.activeElement.getBoundingClientRect().top < innerHeight", true)

	p.search("nothing")
	p.expect(count(".host"), 0)
	p.tabTo("[type=reset]")
	p.press(kb.Enter)
	p.expect(count(".host"), 1000)
	p.tabTo(".host > summary") // past the grid in one step
	p.press(kb.Enter)
	p.expect(count("#h1 .volume"), 6)
}

func TestNamesStayTextInTheBrowser(t *testing.T) {
	p := open(t, hostile())
	p.do(chromedp.Click("#h1 > summary"))
	p.expect(count("#h1 .volume"), 6)
	for _, selector := range []string{"#h1 h3", "#unread code", "#h1 .notice li", "#h1 .finding:first-of-type .places", "#h1 .volume:last-of-type .mount b"} {
		p.expect(texts(selector), shownName)
	}
	p.expect("document.querySelectorAll('img, script').length", 1)
	p.expect(overflows, false)
}

func TestEveryHostCanBeReadWithoutScripts(t *testing.T) {
	p := open(t, estate(5))
	must(chromedp.Call(p.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	p.do(chromedp.Reload(), chromedp.Click("#h2 > summary"))
	must(chromedp.Call(p.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{}))
	p.expect(count(".filters"), 0)
	p.expect(count(".volume"), 6)
}
