package main

import (
	"github.com/labstack/echo/v5"

	"example.com/user/dependencies/probe"
)

func serve(*echo.Context) error { return nil }

func main() {
	router := echo.New()
	router.GET("/users/:id", serve)
	router.GET("/files/", serve)
	router.Group("/admin", func(next echo.HandlerFunc) echo.HandlerFunc { return next }).GET("/users/:id", serve)
	probe.Run(router)
}
