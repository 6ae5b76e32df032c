"""Filling in the HTML templates. Every page shares base.html, and every value is escaped."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def render(package: str, template: str, **context: object) -> str:
    """The page that `template`, from `package`'s templates folder, makes of `context`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("lsqbench.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(context)
