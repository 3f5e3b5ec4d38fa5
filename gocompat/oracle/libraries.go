package main

import (
	"log"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
)

func init() {
	time.Local = localUTC()
	register("semver.strict", func(request struct{ Version string }) (any, error) {
		version, err := semver.StrictNewVersion(request.Version)
		if err != nil {
			return nil, err
		}
		return version.String(), nil
	})
}

// localUTC is the local zone of a container whose /etc/localtime is UTC, whatever this machine's is.
func localUTC() *time.Location {
	const counts = "\x00\x00\x00\x01\x00\x00\x00\x04"
	file := "TZif" + strings.Repeat("\x00", 32) + counts + strings.Repeat("\x00", 6) + "UTC\x00"
	location, err := time.LoadLocationFromTZData("Local", []byte(file))
	if err != nil {
		log.Fatal(err)
	}
	return location
}
