package main

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

const (
	controllerUser = "system:serviceaccount:bulkhead-system:bulkhead"
	quietWindow    = time.Second // how long to wait for what must not happen
)

var (
	apiServer clustertest.Shared
	applyRBAC sync.Once
)

func TestMain(m *testing.M) { apiServer.MainOr(m, main) }

// site is one test's use of the API server. Tests take turns, since a controller sees every namespace.
type site struct {
	*clustertest.Site
	// user runs the controller. By default it has only the rights that rbac.yaml grants.
	user       string
	auditStart int
	// expectRefusals stops a refused request from failing the test.
	expectRefusals bool
}

func newSite(t *testing.T) *site {
	c := &site{Site: apiServer.Get(t).Site(t), user: controllerUser}
	applyRBAC.Do(func() { c.Create(t, c.file("rbac.yaml")) })
	c.auditStart = len(c.requests())
	t.Cleanup(func() {
		for _, r := range c.requests() {
			if code := r.ResponseStatus.Code; code == http.StatusForbidden && !c.expectRefusals || code == http.StatusUnprocessableEntity {
				t.Errorf("the API server refused the controller: %+v", r)
			}
		}
	})
	return c
}

func (c *site) file(name string) string {
	content, err := os.ReadFile(name)
	c.Must(err)
	return string(content)
}

func (c *site) start(flags ...string) *clustertest.Process {
	_, kubeconfig := c.User(c, c.user)
	p := clustertest.Run(c, append([]string{"--kubeconfig", kubeconfig, "--global-namespace", c.Global, "--metrics-address=0", "--probe-address=0"}, flags...)...)
	if !slices.Contains(flags, "--leader-elect") {
		c.Await(p.Log, "Starting workers")
	}
	return p
}

// requests returns those that controllers have made during the test.
func (c *site) requests() []clustertest.Request { return c.Requests(c, c.user)[c.auditStart:] }

// writes leaves out Events, and those that lost to a newer version, as any may while a watch lags.
func (c *site) writes() []clustertest.Request {
	return slices.DeleteFunc(c.requests(), func(r clustertest.Request) bool {
		return !r.IsWrite() || r.ResponseStatus.Code == http.StatusConflict || strings.Contains(r.RequestURI, "/events")
	})
}

// writesDuring waits for writes to stop, and returns any made during the function or soon after it.
func (c *site) writesDuring(disturb func()) []clustertest.Request {
	c.Helper()
	var before int
	c.Await(func() string {
		before = len(c.writes())
		time.Sleep(quietWindow)
		return fmt.Sprintf("new writes: %v", c.writes()[before:])
	}, "new writes: []")
	disturb()
	time.Sleep(quietWindow)
	return c.writes()[before:]
}
