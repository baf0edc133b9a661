package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/docket/docket/server"
	"github.com/docket/docket/store/access"
)

type tokenCommand struct {
	Tenant    string        `required:"" help:"The tenant."`
	Subject   string        `required:"" aliases:"sub" help:"The user's id in the tenant."`
	Name      string        `help:"The user's name."`
	Email     string        `help:"The user's email address."`
	Zoneinfo  string        `placeholder:"ZONE" help:"The user's time zone, such as Europe/Paris. UTC where omitted."`
	Space     access.Grants `mapsep:"," placeholder:"UUID=ROLE" help:"viewer, member or admin on a space, or on * for all. May be repeated."`
	Workspace access.Grants `mapsep:"," placeholder:"KEY=ROLE" help:"viewer, operator or admin on a workspace, or on * for all. May be repeated."`
	TTL       time.Duration `name:"ttl" default:"24h" help:"How long the token lasts."`

	server.Folder `embed:""`
	server.Signer `embed:""`
}

func (c *tokenCommand) Run() error {
	if c.TTL <= 0 {
		return errors.New("--ttl must be more than zero")
	}
	if c.Zoneinfo != "" && access.Zone(c.Zoneinfo) == nil {
		return fmt.Errorf("--zoneinfo must be an IANA time zone such as Europe/Paris, and %q is none", c.Zoneinfo)
	}
	token, err := c.Mint(c.Folder, &access.Actor{
		Tenant: c.Tenant, Subject: c.Subject, Name: c.Name, Email: c.Email, Zone: c.Zoneinfo, Spaces: c.Space, Workspaces: c.Workspace,
	}, c.TTL)
	if err != nil {
		return err
	}
	_, err = fmt.Println(token)
	return err
}
