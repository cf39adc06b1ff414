//! The fields that a step's result has.

use std::sync::Arc;

use jaunt_action::RegisteredAction;
use jaunt_eval::Text;
use jaunt_spec::quoted_list;

/// The fields of a step's result.
#[derive(Debug, Clone)]
pub enum ResultFields {
    None,
    Of(Arc<RegisteredAction>),
    Outputs {
        flow: Text,
        names: Arc<[Text]>,
    },
    /// The step is wrong already, and what reads its result should not add to the errors.
    Unknown,
}

impl ResultFields {
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = match self {
            Self::Of(action) => {
                action.description.fields.iter().filter_map(|(name, _)| name.split('.').next()).collect()
            }
            Self::Outputs { names, .. } => names.iter().map(Text::as_str).collect(),
            Self::None | Self::Unknown => Vec::new(),
        };
        names.dedup();
        names
    }

    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Of(action) => action.description.has_field(name),
            Self::Outputs { names, .. } => names.iter().any(|output| output == name),
            Self::None => false,
            Self::Unknown => true,
        }
    }

    pub fn owner(&self) -> String {
        match self {
            Self::Of(action) => format!("the result of `{}`", action.description.name),
            Self::Outputs { flow, .. } => format!("the outputs of the flow `{flow}`"),
            Self::None | Self::Unknown => "this step's result".into(),
        }
    }

    pub fn listing(&self) -> Option<String> {
        let names = self.names();
        (!names.is_empty()).then(|| format!("there is {}", quoted_list(names)))
    }
}
