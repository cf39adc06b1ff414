//! From minijinja's syntax tree to ours, finding on the way what minijinja would find only in a run.

use std::sync::Arc;

use jaunt_spec::{Place, Shape, did_you_mean};
use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, UnaryOpKind};

use crate::syntax::{Expr, Expression, Form};
use crate::values::operators::Operator;
use crate::{Compiler, Error, Library, Matcher, Read, Reader, Result, Template, Text, Value, jinja, literals};

/// Long chains of operators nest to the left, and evaluating them recurses.
const MOST_TOKENS: usize = 1_000;

pub fn compile(source: &str, library: &Library) -> Result<Expression> {
    if source.len() > MOST_TOKENS
        && source.matches(['+', '-', '*', '/', '~', '|', '.', '[', '(', ' ']).count() > 4 * MOST_TOKENS
    {
        return Err(Error::wrong("this expression is too long; split it with `set`"));
    }
    let parsable = literals::with_long_integers_hidden(source);
    let tree = minijinja::machinery::parse_expr(&parsable).map_err(|error| {
        Error::wrong(format!("this is not a valid expression: {}", error.detail().unwrap_or("a syntax error")))
            .with_hint(syntax_hint(source))
    })?;
    let mut lowering = Lowering { source, library, reads: Vec::new(), files: Vec::new(), guarded: false, depth: 0 };
    let root = lowering.lower(&tree)?;
    let selects = match &root {
        Expr::Where(..) | Expr::WhereComputed(..) => true,
        Expr::Read(reader, Some(_), _) => library.readers[reader].selects(),
        Expr::Read(function, None, _) => library.functions[function].selects(),
        Expr::JinjaFilter(name, ..) => name.starts_with("select") || name.starts_with("reject"),
        _ => false,
    };
    // `x is defined and x > 1` expects that `x` may have no value, in both places.
    let guarded: Vec<_> = lowering.reads.iter().filter(|read| read.guarded).map(|read| read.path.clone()).collect();
    let reads = lowering.reads.into_iter().map(|read| {
        let guarded =
            guarded.iter().any(|path| path[0] == read.path[0] && (path.len() == 1 || path.get(1) == read.path.get(1)));
        Arc::new(Read { guarded, ..read })
    });
    Ok(Expression { source: source.into(), root, reads: reads.collect(), files: lowering.files, selects })
}

fn syntax_hint(source: &str) -> Option<String> {
    let mistakes = [
        ("&&", "write `and` for `&&`"),
        ("||", "write `or` for `||`"),
        ("$.", "`$` is for subjects; in an expression, read `result.json`"),
        ("${{", "inside an expression, write the name without `${{ }}`"),
        ("{{", "an expression starts with a dollar sign: ${{ … }}"),
        (" = ", "write `==` to compare"),
        ("!", "write `not` for `!`"),
    ];
    mistakes.iter().find(|(mistake, _)| source.contains(mistake)).map(|(_, hint)| (*hint).to_owned())
}

struct Lowering<'a> {
    source: &'a str,
    library: &'a Library,
    reads: Vec<Read>,
    files: Vec<Text>,
    guarded: bool,
    depth: usize,
}

impl Lowering<'_> {
    fn boxed(&mut self, tree: &ast::Expr) -> Result<Box<Expr>> {
        self.lower(tree).map(Box::new)
    }

    fn optional(&mut self, tree: Option<&ast::Expr>) -> Result<Option<Box<Expr>>> {
        tree.map(|tree| self.boxed(tree)).transpose()
    }

    fn guarded(&mut self, tree: &ast::Expr) -> Result<Box<Expr>> {
        let outer = std::mem::replace(&mut self.guarded, true);
        let lowered = self.boxed(tree);
        self.guarded = outer;
        lowered
    }

    fn lower(&mut self, tree: &ast::Expr) -> Result<Expr> {
        self.depth += 1;
        if self.depth > 200 {
            return Err(Error::wrong("this expression nests too deeply; split it with `set`"));
        }
        let lowered = self.lower_at_depth(tree);
        self.depth -= 1;
        lowered
    }

    fn lower_at_depth(&mut self, tree: &ast::Expr) -> Result<Expr> {
        use ast::Expr as Tree;
        Ok(match tree {
            Tree::Const(constant) => match self.number(tree, "") {
                Some(number) => number,
                None => Expr::Constant(jinja::from_jinja(&constant.value)?),
            },
            Tree::Var(variable) if variable.id == Expression::INPUT => Expr::Input,
            Tree::Var(variable) if variable.id == "null" => Expr::Constant(Value::Null),
            Tree::Var(variable) => {
                self.reads.push(Read { path: vec![variable.id.into()], guarded: self.guarded, subject: false });
                Expr::Variable(variable.id.into())
            }
            Tree::GetAttr(member) => self.member(&member.expr, |_| Ok(Expr::Constant(member.name.into())))?,
            Tree::GetItem(member) => self.member(&member.expr, |this| this.lower(&member.subscript_expr))?,
            Tree::Slice(slice) => {
                let base = self.boxed(&slice.expr)?;
                let [start, stop, step] =
                    [&slice.start, &slice.stop, &slice.step].map(|bound| self.optional(bound.as_ref()));
                Expr::Slice(base, [start?, stop?, step?])
            }
            Tree::UnaryOp(unary) => match (&unary.op, self.boxed(&unary.expr)?) {
                (UnaryOpKind::Not, operand) => Expr::Not(operand),
                (UnaryOpKind::Neg, operand) => self
                    .number(&unary.expr, "-")
                    .unwrap_or_else(|| Expr::Binary(Operator::Subtract, Box::new(Expr::Constant(0.into())), operand)),
            },
            Tree::BinOp(binary) => {
                let left = self.boxed(&binary.left)?;
                let right = self.boxed(&binary.right)?;
                match operator(binary.op) {
                    Some(operator) => Expr::Binary(operator, left, right),
                    None if matches!(binary.op, BinOpKind::ScAnd) => Expr::And(left, right),
                    None => Expr::Or(left, right),
                }
            }
            Tree::Compare(chain) => {
                let first = self.boxed(&chain.expr)?;
                let link = |link: &ast::CompareOp| {
                    Ok((comparison(link.op), !matches!(link.op, CompareOpKind::NotIn), self.lower(&link.expr)?))
                };
                Expr::Chain(first, chain.ops.iter().map(link).collect::<Result<_>>()?)
            }
            Tree::IfExpr(choice) => Expr::If(
                self.boxed(&choice.test_expr)?,
                self.boxed(&choice.true_expr)?,
                self.optional(choice.false_expr.as_ref())?,
            ),
            Tree::List(list) => Expr::List(list.items.iter().map(|item| self.lower(item)).collect::<Result<_>>()?),
            Tree::Tuple(list) => Expr::List(list.items.iter().map(|item| self.lower(item)).collect::<Result<_>>()?),
            Tree::Map(map) => {
                let entry = |(key, value)| Ok((self.lower(key)?, self.lower(value)?));
                Expr::Map(map.keys.iter().zip(&map.values).map(entry).collect::<Result<_>>()?)
            }
            Tree::Filter(filter) => {
                let input = filter.expr.as_ref().ok_or_else(|| Error::wrong("this filter has no input"))?;
                let input =
                    if matches!(filter.name, "default" | "d") { self.guarded(input) } else { self.boxed(input) }?;
                self.filter(filter.name, input, &filter.args)?
            }
            Tree::Test(test) => match test.name {
                "defined" => Expr::Defined(self.guarded(&test.expr)?),
                "undefined" => Expr::Not(Box::new(Expr::Defined(self.guarded(&test.expr)?))),
                name => {
                    let name = if name == "null" { "none" } else { name };
                    let known = jinja::TESTS.iter().find(|known| **known == name);
                    let known =
                        known.ok_or_else(|| unknown("test", name, jinja::TESTS.iter().copied().chain(["defined"])))?;
                    Expr::JinjaTest(known, self.boxed(&test.expr)?, self.loose_arguments(&test.args)?)
                }
            },
            Tree::Call(call) => self.call(call)?,
        })
    }

    /// A number literal as it is written, since the tree holds only the nearest float.
    fn number(&self, tree: &ast::Expr, sign: &str) -> Option<Expr> {
        let ast::Expr::Const(constant) = tree else { return None };
        let span = constant.value.is_number().then(|| constant.span())?;
        let written = self.source.get(span.start_offset as usize..span.end_offset as usize)?;
        literals::in_expression(&format!("{sign}{written}")).map(|number| Expr::Constant(number.into()))
    }

    fn member(&mut self, base: &ast::Expr, key: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let first_read = self.reads.len();
        let base = self.boxed(base)?;
        let key = key(self)?;
        if let (Expr::Constant(key), true) = (&key, is_written_out(&base)) {
            self.reads[first_read].path.extend(Read::key(key));
        }
        let written = spelling(&base);
        Ok(Expr::Member(base, Box::new(key), written.into()))
    }

    fn call(&mut self, call: &ast::Call) -> Result<Expr> {
        let name = match &call.expr {
            ast::Expr::Var(function) => function.id,
            ast::Expr::GetAttr(method) => {
                let hint = match method.name {
                    "startswith" => "write `is startingwith(…)`".to_owned(),
                    "endswith" => "write `is endingwith(…)`".to_owned(),
                    name => format!("filters do this: `value | {name}`"),
                };
                return Err(Error::wrong(format!("values have no methods such as `{}()`", method.name)).with_hint(hint));
            }
            _ => return Err(Error::wrong("only a function can be called")),
        };
        let functions = &self.library.functions;
        let function = functions.get(name).ok_or_else(|| unknown("function", name, functions.keys().copied()))?;
        self.read(function, None, &call.args)
    }

    fn filter(&mut self, name: &str, input: Box<Expr>, arguments: &[CallArg]) -> Result<Expr> {
        match (name, arguments) {
            ("default" | "d", _) => {
                let mut bound =
                    self.bind(name, &["value?", "if_empty?"], arguments)?.into_iter().map(|it| it.map(Box::new));
                let value = bound.next().flatten().unwrap_or_else(|| Box::new(Expr::Constant("".into())));
                Ok(Expr::Default(input, value, bound.next().flatten()))
            }
            ("where", [CallArg::Pos(written @ ast::Expr::Map(_))]) => {
                let matcher = Matcher::for_items(self.library, |place| self.as_template(written, place))?;
                Ok(Expr::Where(input, Box::new(matcher)))
            }
            ("where", [CallArg::Pos(matcher)]) => Ok(Expr::WhereComputed(input, Box::new(self.lower(matcher)?))),
            ("where", _) => Err(Error::wrong("`where` takes one matcher, as in where({state: 'ok'})")),
            ("map", [CallArg::Pos(ast::Expr::Const(filter)), rest @ ..]) => {
                let each = self.filter(filter.value.as_str().unwrap_or_default(), Box::new(Expr::Input), rest)?;
                Ok(Expr::Each(input, Box::new(each)))
            }
            ("map", [CallArg::Kwarg("attribute", ast::Expr::Const(path)), rest @ ..]) => {
                let step = |base, key: &str| {
                    let key = key.parse::<i64>().map_or_else(|_| key.into(), Value::from);
                    Expr::Member(Box::new(base), Box::new(Expr::Constant(key)), "an item".into())
                };
                let mut each = path.value.to_string().split('.').fold(Expr::Input, step);
                if let Some(value) = self.bind(name, &["default?"], rest)?.pop().flatten() {
                    each = Expr::Default(Box::new(each), Box::new(value), None);
                }
                Ok(Expr::Each(input, Box::new(each)))
            }
            ("map", _) => Err(Error::wrong("`map` takes a filter's name or attribute='name', written out")),
            _ => match (self.library.readers.get(name), jinja::filters().find(|known| known.name == name)) {
                (Some(reader), _) => self.read(reader, Some(input), arguments),
                (_, Some(known)) => Ok(Expr::JinjaFilter(known.name, input, self.loose_arguments(arguments)?)),
                _ => Err(unknown("filter", name, self.library.filters().iter().map(|about| about.name))),
            },
        }
    }

    fn read(&mut self, reader: &Arc<dyn Reader>, input: Option<Box<Expr>>, arguments: &[CallArg]) -> Result<Expr> {
        let about = reader.about();
        let are_positional = arguments.iter().all(|argument| matches!(argument, CallArg::Pos(_)));
        if about.is_variadic() && are_positional && !arguments.is_empty() {
            let all = self.loose_arguments(arguments)?.into_iter().map(|(_, value)| value).collect();
            return Ok(Expr::Read(about.name, input, vec![Some(Expr::List(all))]));
        }
        let bound = self.bind(about.name, about.parameters, arguments)?;
        for (parameter, argument) in about.parameters.iter().zip(&bound) {
            if let Some(Expr::Constant(literal)) = argument {
                reader.check(parameter.trim_end_matches('?'), literal, self.library)?;
                if *parameter == "path" {
                    self.files.push(literal.text()?.into());
                }
            }
        }
        Ok(Expr::Read(about.name, input, bound))
    }

    /// Puts positional and named arguments in the order of the parameters.
    fn bind(&mut self, name: &str, parameters: &[&str], arguments: &[CallArg]) -> Result<Vec<Option<Expr>>> {
        let usage = || format!("it is written `{name}({})`", parameters.join(", "));
        let mut bound: Vec<Option<Expr>> = parameters.iter().map(|_| None).collect();
        for (position, (keyword, value)) in self.loose_arguments(arguments)?.into_iter().enumerate() {
            let at = match &keyword {
                Some(keyword) => parameters.iter().position(|parameter| parameter.trim_end_matches('?') == keyword),
                None => Some(position),
            };
            let Some(slot) = at.and_then(|at| bound.get_mut(at)).filter(|slot| slot.is_none()) else {
                let what =
                    keyword.map_or_else(|| "so many arguments".to_owned(), |keyword| format!("`{keyword}` here"));
                return Err(Error::wrong(format!("`{name}` does not take {what}")).with_hint(usage()));
            };
            *slot = Some(value);
        }
        match parameters.iter().zip(&bound).find(|(parameter, value)| value.is_none() && !parameter.ends_with('?')) {
            Some((parameter, _)) => Err(Error::wrong(format!("`{name}` needs `{parameter}`")).with_hint(usage())),
            None => Ok(bound),
        }
    }

    fn loose_arguments(&mut self, arguments: &[CallArg]) -> Result<Vec<(Option<Text>, Expr)>> {
        let argument = |argument: &CallArg| match argument {
            CallArg::Pos(value) => Ok((None, self.lower(value)?)),
            CallArg::Kwarg(keyword, value) => Ok((Some((*keyword).into()), self.lower(value)?)),
            _ => Err(Error::wrong("arguments are written out one by one, without `*`")),
        };
        arguments.iter().map(argument).collect()
    }

    /// A matcher inside an expression: written maps are operators, with bare keys as in YAML; the rest are values.
    fn as_template(&mut self, tree: &ast::Expr, place: &Place) -> Result<Template> {
        let form = match tree {
            ast::Expr::Map(map) => {
                let entry = |(key, value): (&ast::Expr, _)| {
                    let key = match key {
                        ast::Expr::Var(bare) => Template::constant(bare.id.into(), place.clone()),
                        key => self.as_template(key, place)?,
                    };
                    Ok((key, self.as_template(value, place)?))
                };
                Form::Map(map.keys.iter().zip(&map.values).map(entry).collect::<Result<_>>()?)
            }
            ast::Expr::List(list) => {
                Form::List(list.items.iter().map(|item| self.as_template(item, place)).collect::<Result<_>>()?)
            }
            tree => match self.lower(tree)? {
                Expr::Constant(value) => Form::Constant(value),
                other => Form::Expression(Arc::new(Expression::of(other))),
            },
        };
        Ok(Template { form, place: place.clone() })
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error::wrong(format!("unknown {what} `{name}`")).with_hint(did_you_mean(name, known))
}

/// Whether the expression is a variable followed only by literal keys.
fn is_written_out(expr: &Expr) -> bool {
    match expr {
        Expr::Variable(_) => true,
        Expr::Member(base, key, _) => {
            matches!(&**key, Expr::Constant(key) if Read::key(key).is_some()) && is_written_out(base)
        }
        _ => false,
    }
}

fn spelling(expr: &Expr) -> String {
    match expr {
        Expr::Variable(name) => format!("`{name}`"),
        Expr::Member(_, key, base) if base.starts_with('`') => {
            let base = base.trim_matches('`');
            match &**key {
                Expr::Constant(Value::Text(key)) => format!("`{base}.{key}`"),
                Expr::Constant(index) => format!("`{base}[{}]`", index.to_json()),
                _ => format!("`{base}[…]`"),
            }
        }
        _ => "the value".into(),
    }
}

fn operator(kind: BinOpKind) -> Option<Operator> {
    Some(match kind {
        BinOpKind::Eq => Operator::Equal,
        BinOpKind::Ne => Operator::Unequal,
        BinOpKind::Lt => Operator::Less,
        BinOpKind::Lte => Operator::AtMost,
        BinOpKind::Gt => Operator::Greater,
        BinOpKind::Gte => Operator::AtLeast,
        BinOpKind::In => Operator::In,
        BinOpKind::Add => Operator::Add,
        BinOpKind::Sub => Operator::Subtract,
        BinOpKind::Mul => Operator::Multiply,
        BinOpKind::Div => Operator::Divide,
        BinOpKind::FloorDiv => Operator::FloorDivide,
        BinOpKind::Rem => Operator::Remainder,
        BinOpKind::Pow => Operator::Power,
        BinOpKind::Concat => Operator::Concatenate,
        BinOpKind::ScAnd | BinOpKind::ScOr => return None,
    })
}

fn comparison(kind: CompareOpKind) -> Operator {
    match kind {
        CompareOpKind::Eq => Operator::Equal,
        CompareOpKind::Ne => Operator::Unequal,
        CompareOpKind::Lt => Operator::Less,
        CompareOpKind::Lte => Operator::AtMost,
        CompareOpKind::Gt => Operator::Greater,
        CompareOpKind::Gte => Operator::AtLeast,
        CompareOpKind::In | CompareOpKind::NotIn => Operator::In,
    }
}

impl Compiler<'_> {
    pub(crate) fn expression(&mut self, source: &str, place: &Place) -> Option<Arc<Expression>> {
        let source = source.trim();
        match self.library.expressions.get(source, || compile(source, self.library)) {
            Ok(expression) => {
                self.note_expression(&expression, place);
                Some(expression)
            }
            Err(error) => {
                self.report(error, &place.narrowed(source));
                None
            }
        }
    }

    pub(crate) fn note_expression(&mut self, expression: &Expression, place: &Place) {
        self.note_reads(&expression.reads, place);
        for file in &expression.files {
            Shape::check_file(file, place.narrowed(file), &mut self.problems);
        }
    }
}
