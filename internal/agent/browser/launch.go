package browser

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"
)

const (
	startTimeout              = time.Minute
	windowWidth, windowHeight = 1280, 900
)

// launch starts Chromium, with every request subject to traffic's origins.
func launch(ctx context.Context, config Config, origins []string, traffic *traffic) (*tab, error) {
	proxy, err := listenAndRefuse(ctx)
	if err != nil {
		return nil, err
	}
	var dir profile
	prepare := chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
		dir = profileOf(cmd)
		cmd.SysProcAttr, cmd.Err = attributes(), cmp.Or(cmd.Err, dir.divertMail(proxy.Addr()), config.Wall.Enclose(cmd))
	})
	// The browser outlives the action that starts it.
	allocator, endBrowser := chromedp.NewExecAllocator(context.WithoutCancel(ctx), append(options(config, origins, proxy.Addr()), prepare)...)
	quiet := func(string, ...any) {}
	tabCtx, endTab := chromedp.NewContext(allocator, chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	t := &tab{ctx: tabCtx, traffic: traffic, writeTimeout: config.WriteTimeout, close: func() {
		defer dir.socketRemover()()
		endTab()
		endBrowser()
		_ = proxy.Close()
	}}

	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer context.AfterFunc(starting, endBrowser)()
	if err := t.watch(); err != nil {
		t.close()
		return nil, fmt.Errorf("cannot start %s: %w", config.Path, err)
	}
	return t, nil
}

func (t *tab) watch() error {
	if err := chromedp.Do(t.ctx); err != nil {
		return err
	}
	t.frame = cdp.FrameID(chromedp.FromContext(t.ctx).Target.TargetID)
	if err := chromedp.Listen(t.ctx, t.onEvent); err != nil {
		return err
	}
	if err := chromedp.ListenBrowser(t.ctx, t.onBrowserEvent); err != nil {
		return err
	}
	if _, err := chromedp.Call(t.ctx, debugger.SetAsyncCallStackDepth, debugger.SetAsyncCallStackDepthParams{MaxDepth: asyncDepth}); err != nil {
		return err
	}
	// At the browser's level, this holds the requests of popups, frames and workers too.
	if _, err := chromedp.CallBrowser(t.ctx, fetch.Enable, fetch.EnableParams{}); err != nil {
		return err
	}
	_, err := chromedp.CallBrowser(t.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny})
	return err
}

// options leave the sandbox on, except for root: chromedp turns it off there, where Chromium cannot start with it.
func options(config Config, origins []string, proxy net.Addr) []chromedp.ExecAllocatorOption {
	direct := []string{"<-loopback>"} // Chromium would otherwise exempt this machine.
	for _, origin := range origins {
		if address, err := url.Parse(origin); err == nil {
			port := address.Port()
			if port == "" {
				port = map[string]string{"http": "80", "https": "443"}[address.Scheme]
			}
			direct = append(direct, net.JoinHostPort(address.Hostname(), port))
		}
	}
	environ := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(strings.ToUpper(name), "ANDON_") || slices.Contains(config.Withheld, name)
	})
	return slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(config.Path), chromedp.NoInheritEnv, chromedp.Env(environ...),
		chromedp.DisableGPU, chromedp.WindowSize(windowWidth, windowHeight),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// WebSockets, early connections and Chromium's own requests cannot be held one by one.
		chromedp.ProxyServer(proxy.String()), chromedp.Flag("proxy-bypass-list", strings.Join(direct, ";")),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
	})
}

// listenAndRefuse is a proxy that leads nowhere.
func listenAndRefuse(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	return listener, nil
}
