"""The settings of Django REST framework and of its OpenAPI schema. A site changes none of them."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "fabricops.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["fabricops.accounts.authentication.RolePermission"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "fabricops.web.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "fabricops.web.schema.Schema",
    "EXCEPTION_HANDLER": "fabricops.web.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    # `format` names a file's format here, not the response's.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "FabricOps API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": ["fabricops.accounts.authentication.RolePermission"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "POSTPROCESSING_HOOKS": [
        "fabricops.web.schema.add_struct_components",
        "fabricops.web.schema.add_error_responses",
        "fabricops.web.schema.add_shared_headers",
        "fabricops.web.schema.mend_keywords",
    ],
    "OAS_VERSION": "3.1.0",
}
