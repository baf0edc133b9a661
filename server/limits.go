package server

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Limits says who may call the API from a browser, how often, for how long and with how much memory.
type Limits struct {
	CORSOrigins      []string      `name:"cors-origins" placeholder:"ORIGIN" help:"The origins whose pages may call the API, such as https://portal.example or https://*.example.com, separated by commas. By default no other origin may."`
	RateLimit        int           `default:"2000" help:"How many operations a second each caller may send to this server. 0 turns the limit off."`
	MemoryBudgetMiB  int           `name:"memory-budget-mib" placeholder:"N" help:"How many MiB all requests may hold together, at least 64. By default it is 256, or half of the container's memory limit if that is less."`
	RequestTimeout   time.Duration `default:"30s" help:"How long a query or mutation may run. 0 turns the limit off."`
	StatementTimeout time.Duration `default:"2m" help:"How long PostgreSQL lets one statement run, those of background jobs and subscriptions too. 0 turns the limit off."`
}

func (l Limits) checkLimits() error {
	if l.RateLimit < 0 || l.RequestTimeout < 0 || l.StatementTimeout < 0 {
		return errors.New("DOCKET_RATE_LIMIT, DOCKET_REQUEST_TIMEOUT and DOCKET_STATEMENT_TIMEOUT must not be negative")
	}
	return nil
}

// timeStatements has PostgreSQL keep the limit, so that it holds for a server that has died too.
func (l Limits) timeStatements(config *pgxpool.Config) {
	if l.StatementTimeout > 0 {
		config.ConnConfig.RuntimeParams["statement_timeout"] = strconv.FormatInt(max(l.StatementTimeout.Milliseconds(), 1), 10)
	}
}

var defaultPort = regexp.MustCompile(`^(http://.+):80$|^(https://.+):443$`)

func (s *Server) limitAPI(context.Context) error {
	for _, origin := range s.cfg.CORSOrigins {
		// A browser sends no slash, capital letter or default port, so an origin with one would never match.
		origin = strings.ToLower(strings.TrimRight(strings.TrimSpace(origin), "/"))
		origin = defaultPort.ReplaceAllString(origin, "$1$2")
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host) {
			return fmt.Errorf("DOCKET_CORS_ORIGINS holds %q, which is no origin such as https://portal.example", origin)
		}
		s.api.Origins = append(s.api.Origins, origin)
	}
	s.api.RateLimit, s.api.RequestTimeout = s.cfg.RateLimit, s.cfg.RequestTimeout
	return errors.Join(s.cfg.checkLimits(), s.budgetMemory())
}
