from django.db import models


class Customer(models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField()
    tier = models.CharField(max_length=10, choices={t: t for t in ("Bronze", "Silver", "Gold")})
    on_hold = models.BooleanField(default=False)

    def __str__(self):
        return self.name
