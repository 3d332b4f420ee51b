package main

import (
	"net"
	"os"

	"github.com/gofiber/fiber/v3"

	"example.com/user/dependencies/probe"
)

func serve(fiber.Ctx) error  { return nil }
func next(c fiber.Ctx) error { return c.Next() }

func main() {
	admin := fiber.New()
	admin.Get("/users/:id", serve)
	router := fiber.New()
	if len(os.Args) > 1 {
		router.Use(next)
		router.Use("/users", next)
	}
	router.Get("/users/:id", serve)
	router.Get("/files/", serve)
	router.Use("/admin", admin)
	probe.RunOwn(func(l net.Listener) error {
		return router.Listener(l, fiber.ListenConfig{DisableStartupMessage: true})
	})
}
