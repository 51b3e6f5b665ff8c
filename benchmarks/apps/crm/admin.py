from django.contrib import admin

from .models import Customer

admin.site.register(
    Customer, list_display=["name", "email", "tier"], search_fields=["name"], ordering=["name"]
)
