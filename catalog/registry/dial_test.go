package registry

import "testing"

func TestWhatIsProxied(t *testing.T) {
	t.Setenv("GRPC_PROXY", "socks5://127.0.0.1:1080")
	t.Setenv("NO_PROXY", ".near.svc")
	for address, want := range map[string]bool{
		"shop.far.svc:50051": true, "[fd00::1]:50051": true,
		"shop.near.svc:50051": false, "unix:///run/shop.sock": false, "passthrough:///shop:50051": false,
	} {
		if through, err := proxyFor(address); err != nil || (through != nil) != want {
			t.Errorf("%s: got the proxy %v and error %v", address, through, err)
		}
	}
}
