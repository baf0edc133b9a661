package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/connector"
	"github.com/docket/docket/connector/forge"
	"github.com/docket/docket/connector/native"
	"github.com/docket/docket/connector/plane"
	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/ledger"
)

// Trackers holds the settings of the tracker connector.
type Trackers struct {
	TrackerSecret          string        `placeholder:"SECRET" help:"Encrypts tracker credentials. At least 32 bytes, and the same on every server. By default one is generated and kept in the data folder."`
	TrackerPreviousSecrets []string      `placeholder:"SECRET" help:"Further secrets that decrypt tracker credentials and encrypt none, for a rotation."`
	TrackerAllowedHosts    []string      `placeholder:"HOST" help:"Private, loopback or plain-HTTP hosts that tracker credentials may name, each a host or host:port."`
	TrackerPoll            time.Duration `default:"30s" help:"How often a follower reads its project."`
	IssueURL               string        `placeholder:"URL" help:"A template such as https://portal.example/issues/{key}, for links to this server's own issues."`
}

func (t Trackers) sealingSecret(folder Folder) sharedSecret {
	return sharedSecret{"DOCKET_TRACKER_SECRET", t.TrackerSecret, folder.Path("tracker-secret")}
}

func (s *Server) connectTrackers(context.Context) error {
	cfg := s.cfg.Trackers
	if cfg.TrackerPoll <= 0 {
		return errors.New("DOCKET_TRACKER_POLL must be a positive duration, such as 30s")
	}
	if cfg.IssueURL != "" && !strings.Contains(cfg.IssueURL, native.KeyPlaceholder) {
		return errors.New("DOCKET_ISSUE_URL must hold " + native.KeyPlaceholder)
	}
	if slices.ContainsFunc(cfg.TrackerAllowedHosts, func(host string) bool { return strings.ContainsAny(host, "/*") }) {
		return errors.New("DOCKET_TRACKER_ALLOWED_HOSTS takes hosts such as git.internal or 10.0.0.5:3000, not URLs, ranges or patterns")
	}
	secret, err := cfg.sealingSecret(s.cfg.Folder).value()
	if err != nil {
		return err
	}
	guard := rest.NewGuard(cfg.TrackerAllowedHosts)
	s.onClose(func() error { guard.CloseIdleConnections(); return nil })
	s.api.Connector, err = connector.New(s.db, connector.Config{
		Drivers: map[ledger.Kind]tracker.Driver{
			ledger.Docket: native.New(s.db, cfg.IssueURL),
			ledger.Plane:  plane.New(guard),
			ledger.GitHub: forge.GitHub(guard),
			ledger.Gitea:  forge.Gitea(guard),
		},
		Secrets:   append([]string{secret}, cfg.TrackerPreviousSecrets...),
		PublicURL: s.api.PublicURL,
		Poll:      cfg.TrackerPoll,
	})
	if err != nil {
		return err
	}
	s.routes.HandleFunc(connector.WebhookRoute, s.api.Connector.Webhook)
	s.addJob("followers", s.api.Connector.Follow)
	if s.relay != nil {
		s.relay.DeadLetters[ledger.Topic] = ledger.BuryRefused
	}
	return nil
}
