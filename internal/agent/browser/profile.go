package browser

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// profile is the folder that chromedp makes for one Chromium, and removes when that ends.
type profile string

func profileOf(cmd *exec.Cmd) profile {
	for _, arg := range cmd.Args {
		if dir, found := strings.CutPrefix(arg, "--user-data-dir="); found {
			return profile(dir)
		}
	}
	return ""
}

// divertMail makes web addresses, outside the origins, of those for which Chromium would
// start another program without asking. No flag does that.
func (p profile) divertMail(proxy net.Addr) error {
	const preferences = `{"custom_handlers":{"enabled":true,"registered_protocol_handlers":[
		{"protocol":"mailto","url":%[1]q,"default":true},{"protocol":"news","url":%[1]q,"default":true}]}}`
	if p == "" {
		return errors.New("it was given no profile")
	}
	dir := filepath.Join(string(p), "Default")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "Preferences"), fmt.Appendf(nil, preferences, "http://"+proxy.String()+"/%s"), 0o600)
}

// socketRemover returns what removes the folder that Chromium keeps outside its profile, and
// leaves behind when it is killed. Only the profile says where that is.
func (p profile) socketRemover() (remove func()) {
	const socket, cookie = "SingletonSocket", "SingletonCookie"
	path, err := os.Readlink(filepath.Join(string(p), socket))
	if p == "" || err != nil {
		return func() {}
	}
	return func() {
		dir := filepath.Dir(path)
		for _, name := range []string{socket, cookie, ""} {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}
