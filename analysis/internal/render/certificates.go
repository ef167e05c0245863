package render

import (
	"encoding/base64"
	"reflect"
	"sync"
)

// certificate has the fields of sprig's own type, which is private.
type certificate struct{ Cert, Key string }

func standInCertificate() certificate { return certificate{drawn.text, drawn.text} }

// quickKey lets a real function check its other arguments, without the time that an RSA key takes.
var quickKey = sync.OnceValue(func() string { return realFunctions["genPrivateKey"].(func(string) string)("ecdsa") })

// usableKey returns the user's own key, or a real one in place of a stand-in.
func usableKey(key string) string {
	if key == drawn.text {
		return quickKey()
	}
	return key
}

// callReal calls one of sprig's functions that return a certificate.
func callReal(name string, args ...any) (certificate, error) {
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = reflect.ValueOf(arg)
	}
	out := reflect.ValueOf(realFunctions[name]).Call(in)
	err, _ := out[1].Interface().(error)
	return out[0].Convert(reflect.TypeFor[certificate]()).Interface().(certificate), err
}

func genCA(name string, days int) (certificate, error) { return genCAWithKey(name, days, drawn.text) }

func genCAWithKey(name string, days int, key string) (certificate, error) {
	_, err := callReal("genCAWithKey", name, days, usableKey(key))
	return standInCertificate(), err
}

func genSelfSignedCert(name string, ips, hosts []any, days int) (certificate, error) {
	return genSelfSignedCertWithKey(name, ips, hosts, days, drawn.text)
}

func genSelfSignedCertWithKey(name string, ips, hosts []any, days int, key string) (certificate, error) {
	_, err := callReal("genSelfSignedCertWithKey", name, ips, hosts, days, usableKey(key))
	return standInCertificate(), err
}

// genSignedCert does not check the authority, as the function that made it has.
func genSignedCert(name string, ips, hosts []any, days int, _ certificate) (certificate, error) {
	return genSelfSignedCert(name, ips, hosts, days)
}

func genSignedCertWithKey(name string, ips, hosts []any, days int, _ certificate, key string) (certificate, error) {
	return genSelfSignedCertWithKey(name, ips, hosts, days, key)
}

// buildCustomCert is the real one, but also takes what the other stand-ins made.
func buildCustomCert(cert64, key64 string) (certificate, error) {
	if standIn64 := base64.StdEncoding.EncodeToString([]byte(drawn.text)); cert64 == standIn64 || key64 == standIn64 {
		return standInCertificate(), nil
	}
	return callReal("buildCustomCert", cert64, key64)
}
