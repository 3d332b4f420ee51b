package main

import (
	"os"

	"github.com/gofiber/fiber/v2"

	"example.com/user/dependencies/probe"
)

func serve(*fiber.Ctx) error  { return nil }
func next(c *fiber.Ctx) error { return c.Next() }

func main() {
	admin := fiber.New()
	admin.Get("/users/:id", serve)
	router := fiber.New(fiber.Config{DisableStartupMessage: true})
	if len(os.Args) > 1 {
		router.Use(next)
		router.Use("/users", next)
	}
	router.Get("/users/:id", serve)
	router.Get("/files/", serve)
	router.Mount("/admin", admin)
	probe.RunOwn(router.Listener)
}
