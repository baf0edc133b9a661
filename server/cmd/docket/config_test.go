package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const configurationPage = "../../../docs/configuration.md"

// settings returns the flags of `docket serve` by their variables.
func settings(t *testing.T) map[string]*kong.Flag {
	t.Helper()
	app := newParser(&commands{}).Model
	all := map[string]*kong.Flag{}
	for _, command := range app.Children {
		for _, flag := range append(command.Flags, app.Flags...) {
			if flag.Name == "help" || flag.Name == "version" {
				continue
			}
			require.NotEmpty(t, flag.Envs, "--%s has no variable", flag.Name)
			require.NotEmpty(t, flag.Help, "--%s has no help", flag.Name)
			if command.Name == "serve" {
				all[flag.Envs[0]] = flag
			}
		}
	}
	return all
}

func TestTheConfigurationPageListsEverySettingWithItsDefault(t *testing.T) {
	page, err := os.ReadFile(configurationPage)
	require.NoError(t, err)
	documented := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(DOCKET_\\w+)` \\| ([^|]*) \\|").FindAllStringSubmatch(string(page), -1) {
		documented[row[1]] = row[2]
	}
	for variable, flag := range settings(t) {
		cell, listed := documented[variable]
		delete(documented, variable)
		switch {
		case !listed:
			t.Errorf("docs/configuration.md needs a row such as\n| `%s` | `%s` | %s |", variable, flag.Default, flag.Help)
		case flag.HasDefault:
			assert.Equal(t, fmt.Sprintf("`%s`", flag.Default), cell, "the default of %s", variable)
		default:
			assert.NotRegexp(t, "^`", cell, "%s has no fixed default", variable)
		}
	}
	assert.Empty(t, documented, "these are no settings of docket serve")
}

func TestDeploymentFilesNameRealSettings(t *testing.T) {
	known := settings(t)
	for _, file := range []string{"Dockerfile", "compose.yaml", "docs/operations.md", "docs/authentication.md", "docs/telemetry.md"} {
		text, err := os.ReadFile("../../../" + file)
		require.NoError(t, err)
		for _, variable := range regexp.MustCompile(`DOCKET_\w+`).FindAllString(string(text), -1) {
			assert.True(t, known[variable] != nil || strings.HasPrefix(variable, "DOCKET_TEST_"), "%s in %s", variable, file)
		}
	}
}
