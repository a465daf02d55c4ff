package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"time"

	"github.com/spf13/cobra"
)

// withProfiles gives a command --pprof-listen. Profiles take no token, so they have a listener
// of their own, and only on loopback.
func withProfiles(cmd *cobra.Command) *cobra.Command {
	var address string
	cmd.Flags().StringVar(&address, "pprof-listen", "", "serve Go's profiles, with no token, on this loopback `ADDRESS` (default off)")
	work := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if address == "" {
			return work(cmd, args)
		}
		if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
			return usagef("--pprof-listen must be a loopback address and a port, such as 127.0.0.1:6060")
		}
		listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", address)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --pprof-listen", err)
		}
		// The patterns name the host, so that no web page can reach them under a name of its own.
		// The command line is left out, since it may hold the database's password.
		host, _, _ := net.SplitHostPort(listener.Addr().String())
		mux := http.NewServeMux()
		mux.HandleFunc(host+"/debug/pprof/", pprof.Index)
		mux.HandleFunc(host+"/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc(host+"/debug/pprof/trace", pprof.Trace)
		profiles := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
		defer func() { _ = profiles.Close() }()
		go func() { _ = profiles.Serve(listener) }() // It ends only when it is closed.
		fmt.Fprintf(cmd.OutOrStdout(), "Profiles are at http://%s/debug/pprof/\n", listener.Addr())
		return work(cmd, args)
	}
	return cmd
}
