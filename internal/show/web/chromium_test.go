package web_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// chromium is a tab of that, headless.
type chromium struct{ ctx context.Context }

func launchChromium(t *testing.T, options ...chromedp.ExecAllocatorOption) chromium {
	options = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(Needs(t, "chromium")),
		chromedp.WindowSize(usualWidth, usualHeight),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}, options)
	ctx, giveUp := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(giveUp)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return chromium{ctx}
}

// openChromium returns a tab whose console must stay empty.
func openChromium(t *testing.T) browser {
	c := launchChromium(t, chromedp.DisableGPU)
	console := chromedp.Console(c.ctx)
	t.Cleanup(func() {
		_, err := c.evaluate(`console.log("over") ?? ""`)
		Check(t, err)
		for m, err := range console {
			Check(t, err)
			if m.Text == "over" {
				break
			}
			t.Errorf("on the console: %s", m.Text)
		}
	})
	return c
}

func (c chromium) navigate(address string) error {
	return chromedp.Do(c.ctx, chromedp.Navigate(address))
}

func (c chromium) reload() error { return chromedp.Do(c.ctx, chromedp.Reload()) }

func (c chromium) evaluate(script string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](script))
}

func (c chromium) move(to point) error {
	return chromedp.Do(c.ctx, chromedp.MouseEvent("mouseMoved", to.x, to.y))
}

func (c chromium) drag(from, to point) error {
	if from == to {
		return chromedp.Do(c.ctx, chromedp.MouseClickXY(to.x, to.y))
	}
	return chromedp.Do(c.ctx, chromedp.DragAndDropXY(from.x, from.y, to.x, to.y))
}

var chromiumKeys = strings.NewReplacer(tabKey, kb.Tab, enter, kb.Enter, escape, kb.Escape, up, kb.ArrowUp,
	right, kb.ArrowRight)

func (c chromium) press(keys string) error {
	return chromedp.Do(c.ctx, chromedp.KeyEvent(chromiumKeys.Replace(keys)))
}

func (c chromium) resize(width, height int64) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(width, height))
}
