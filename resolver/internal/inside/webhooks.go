package inside

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

type named struct{ Name string }

type csvSpec struct {
	CustomResourceDefinitions struct{ Owned []named }
	Install                   struct{ Spec struct{ Deployments []named } }
	InstallModes              []struct {
		Type      catalog.InstallMode
		Supported bool
	}
	WebhookDefinitions []webhook
}

type webhook struct {
	Type, GenerateName, DeploymentName string
	ConversionCRDs                     []string
	Rules                              []struct{ APIGroups, Resources []string }
}

// readWebhooks notes the webhooks, and what OLM v1 refuses in them.
func (c *Contents) readWebhooks(csv *csvSpec) {
	for i, w := range csv.WebhookDefinitions {
		c.Webhooks = true
		if !slices.Contains(csv.Install.Spec.Deployments, named{w.DeploymentName}) {
			c.refuse("its webhook %s names the Deployment %q, which it does not have", w.GenerateName, w.DeploymentName)
		}
		if slices.ContainsFunc(csv.WebhookDefinitions[:i], func(other webhook) bool { return other.Type == w.Type && other.GenerateName == w.GenerateName }) {
			c.refuse("it has two webhooks named %s", w.GenerateName)
		}
		if w.Type == "ConversionWebhook" {
			c.readConversion(csv, w)
		} else if w.reachesTooFar() {
			c.refuse("its webhook %s would intercept OLM's own objects or webhook configurations", w.GenerateName)
		}
	}
}

func (c *Contents) readConversion(csv *csvSpec, w webhook) {
	for _, mode := range csv.InstallModes {
		if mode.Supported && mode.Type != catalog.InstallModeAllNamespaces {
			c.refuse("it has a conversion webhook, and supports install modes other than AllNamespaces")
		}
	}
	for _, name := range w.ConversionCRDs {
		if !slices.Contains(csv.CustomResourceDefinitions.Owned, named{name}) {
			c.refuse("its webhook %s converts CRD %s, which it does not own", w.GenerateName, name)
		}
		if crd := c.crd(name); crd != nil {
			crd.Converted = true
		}
	}
}

func (w webhook) reachesTooFar() bool {
	configuresWebhooks := func(resource string) bool {
		return slices.Contains([]string{"*", "mutatingwebhookconfiguration", "validatingwebhookconfiguration"}, strings.TrimSuffix(strings.ToLower(resource), "s"))
	}
	for _, rule := range w.Rules {
		for _, group := range rule.APIGroups {
			if group == "*" || group == "olm.operatorframework.io" || group == "admissionregistration.k8s.io" && slices.ContainsFunc(rule.Resources, configuresWebhooks) {
				return true
			}
		}
	}
	return false
}
