package connectortest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/forge"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/server/envtest"
	"github.com/docket/docket/store/storetest"
)

// The settings keep Gitea from calling any host but loopback.
const giteaSettings = `RUN_USER = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
DOMAIN = 127.0.0.1
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Error
`

// gitea is the one Gitea that a package's tests share.
var gitea struct {
	once                        sync.Once
	err                         error
	url                         string
	connectorToken, personToken string
	repositories                atomic.Int32
}

// Gitea returns a new repository on a real Gitea, which it starts on first use. The package's TestMain must call storetest.Main.
func Gitea(t testing.TB) (Site, Forge) {
	t.Helper()
	program := envtest.Program(t, "install Gitea 1.25, as with: micromamba install -c conda-forge gitea=1.25", "gitea")
	gitea.once.Do(func() { gitea.err = startGitea(program) })
	require.NoError(t, gitea.err)

	name := fmt.Sprint("project-", gitea.repositories.Add(1))
	bearer(gitea.url+"/api/v1", gitea.personToken).Call(t, http.MethodPost, "/user/repos", Object{"name": name, "private": true})
	person := Forge{bearer(gitea.url+"/api/v1/repos/person/"+name, gitea.personToken)}
	person.Call(t, http.MethodPut, "/collaborators/connector", Object{"permission": "write"})
	return Site{
		Person: person, Driver: forge.Gitea(Guard), Project: "person/" + name, Absent: "person/absent",
		Account: tracker.Account{Site: tracker.Site{BaseURL: gitea.url}, Token: gitea.connectorToken},
	}, person
}

// SharingTheAccount returns a person who uses the connector's own account at a Gitea.
func SharingTheAccount(site Site) Forge {
	return Forge{bearer(site.Account.BaseURL+"/api/v1/repos/"+site.Project, site.Account.Token)}
}

func startGitea(program string) error {
	dir, err := os.MkdirTemp("", "docket-gitea-")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	storetest.AtExit(func() error {
		stop()
		running.Wait()
		return os.RemoveAll(dir)
	})

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Loopback+":0")
	if err != nil {
		return err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	gitea.url = "http://" + listener.Addr().String()

	settings := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(settings, nil, 0o600); err != nil {
		return err
	}
	user, attributes, err := account(dir, settings)
	if err != nil {
		return err
	}
	if err := os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, user, port), 0o600); err != nil {
		return err
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, append([]string{"--work-path", dir, "--config", settings}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Env = dir, attributes, append(os.Environ(), "HOME="+dir, "USER="+user)
		return cmd
	}

	if out, err := command("migrate").CombinedOutput(); err != nil {
		return fmt.Errorf("gitea migrate: %w: %s", err, out)
	}
	// The connector gets no more than docs/connector.md asks for.
	scopes := map[string]string{"connector": "write:issue,read:repository,read:user", "person": "all"}
	for name, token := range map[string]*string{"connector": &gitea.connectorToken, "person": &gitea.personToken} {
		out, err := command("admin", "user", "create", "--username", name, "--email", name+"@example.com",
			"--random-password", "--must-change-password=false", "--access-token", "--access-token-scopes", scopes[name]).CombinedOutput()
		if *token = regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindString(string(out)); err != nil || *token == "" {
			return fmt.Errorf("gitea made no user with a token: %s", out)
		}
	}

	ended := make(chan error, 1)
	running.Go(func() {
		out, err := command("web").CombinedOutput()
		ended <- fmt.Errorf("gitea ended: %w: %s", err, out)
	})
	return awaitGitea(ctx, ended)
}

func awaitGitea(ctx context.Context, ended <-chan error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	api, err := Guard.Client(gitea.url, gitea.personToken, http.Header{})
	if err != nil {
		return err
	}
	for {
		if _, err = api.Get(ctx, "api/healthz", nil); err == nil {
			return nil
		}
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}
