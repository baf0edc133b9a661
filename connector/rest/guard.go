package rest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

// RequestTimeout bounds one request to a tracker, with the reading of its answer.
const RequestTimeout = 10 * time.Second

var errNotPublic = errors.New("the address is not public")

// reserved holds the ranges that netip counts as global and not private, though no public tracker can be there.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"), // carrier-grade NAT, which clouds and VPNs use inside
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"), // Teredo and 6to4 carry an IPv4 address of the sender's choosing
	netip.MustParsePrefix("2002::/16"),
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// public reports whether a tenant may make this server call the address.
func public(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// Guard keeps the addresses that tenants enter from reaching into the server's own network.
type Guard struct {
	allowed []string
	http    *http.Client
}

// NewGuard makes a guard that lets through public HTTPS hosts, and the allowed ones, each a host or host:port.
func NewGuard(allowed []string) *Guard {
	g := &Guard{}
	for _, host := range allowed {
		g.allowed = append(g.allowed, strings.ToLower(strings.TrimSpace(host)))
	}
	g.http = &http.Client{
		Timeout: RequestTimeout,
		// A redirect could carry the token to another origin.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		// It names no proxy, which would dial in the guard's stead.
		Transport: &http.Transport{DialContext: g.dial, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute},
	}
	return g
}

func (g *Guard) allows(host, port string) bool {
	host = strings.ToLower(host)
	return slices.Contains(g.allowed, host) || slices.Contains(g.allowed, net.JoinHostPort(host, port))
}

// dial checks the very address that it connects to, so a name cannot resolve one way for the check and another for the call.
func (g *Guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: RequestTimeout}
	if !g.allows(host, port) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(resolved); err != nil || !public(to.Addr()) {
				return errNotPublic
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// CloseIdleConnections ends the connections that are kept for reuse.
func (g *Guard) CloseIdleConnections() { g.http.CloseIdleConnections() }
