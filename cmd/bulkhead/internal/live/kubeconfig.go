package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
)

// Kubeconfig says how clusters are reached, as kubectl's flags do.
type Kubeconfig struct {
	// File is "" for the usual ones.
	File string
	// Timeout is the time allowed for each request.
	Timeout   time.Duration
	UserAgent string
}

// Context is one of a kubeconfig's.
type Context struct {
	Config *rest.Config
	// Namespace is where kubectl would put a manifest that names none.
	Namespace string
	// Kubectl has the flags with which kubectl reaches the same cluster.
	Kubectl []string
}

func (k Kubeconfig) loader(context string) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = k.File, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
}

// Names returns those of the contexts, sorted.
func (k Kubeconfig) Names() []string {
	config, _ := k.loader("").RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts))
}

// Context returns the one of that name, or the current one for "".
func (k Kubeconfig) Context(name string) (c Context, err error) {
	loader := k.loader(name)
	c.Config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return c, usage.Errorf("nothing to read: kubectl has no current context; give --context, --kubeconfig, -f or --catalog")
	} else if err != nil {
		return c, fmt.Errorf("kubeconfig: %w", err)
	}
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return c, fmt.Errorf("kubeconfig: %w", err)
	}
	c.Config.Timeout, c.Config.UserAgent, c.Config.WarningHandlerWithContext = k.Timeout, k.UserAgent, rest.NoWarnings{}
	c.Config.QPS = -1 // requests are few, and made one at a time
	if k.File != "" {
		c.Kubectl = append(c.Kubectl, "--kubeconfig", k.File)
	}
	// The current context is named too, since it may have changed when a command is pasted.
	if raw, _ := loader.RawConfig(); name != "" || raw.CurrentContext != "" {
		c.Kubectl = append(c.Kubectl, "--context", cmp.Or(name, raw.CurrentContext))
	}
	return c, nil
}
