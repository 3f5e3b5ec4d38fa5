//! Whom templates read as. Each identity has a store of its own, so none sees another's cache.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};
use std::time::Duration;

use go_labels::Selector;
use parking_lot::Mutex;
use strew_engine::{
    ApiError, ApiServer, Filter, Informer, Key, Object, Predicate, ReadError, Reader, Source, Store,
};

/// This many watches that differ only in a name, a selector or a namespace give way to one wider
/// watch, if RBAC allows it. Otherwise a ConfigMap for each cluster would be a connection for each.
const CROWD: usize = 16;

/// The identities that are in use.
pub struct Identities {
    pub own: Arc<Identity>,
    /// Who issues tokens, and how soon they are renewed. None where they must not be requested.
    issuer: Option<(ApiServer, Duration)>,
    /// By UID, since a token dies with its ServiceAccount.
    accounts: Mutex<Held<Option<Box<str>>, Identity>>,
}

pub struct Identity {
    store: Arc<Store>,
    queries: Mutex<Held<Source, Query>>,
    /// Each query holds the crowd of every wider source, so a crowd's size is its reference count.
    crowds: Mutex<Held<Source, ()>>,
}

/// Lives for as long as some replica depends on the query.
struct Query {
    crowds: Vec<(Source, Arc<()>)>,
}

/// Values that last for as long as someone else holds them.
struct Held<K, V>(HashMap<K, Weak<V>>);

impl Identities {
    /// Without an issuer, every account reads through `store`.
    pub fn new(store: Arc<Store>, issuer: Option<(ApiServer, Duration)>) -> Self {
        Self { own: Identity::new(store), issuer, accounts: Mutex::default() }
    }

    pub fn of(&self, account: &Object) -> Result<Arc<Identity>, ApiError> {
        let Some((api, renew_after)) = &self.issuer else { return Ok(self.own.clone()) };
        let mut accounts = self.accounts.lock();
        let identity = match accounts.get(&account.metadata.uid) {
            Some(known) => known,
            None => {
                let store = Store::watching(api.as_account(account.key(), *renew_after)?);
                accounts.insert(account.metadata.uid.clone(), Identity::new(store))
            }
        };
        drop(accounts);
        // A cache is shown only to an account that can still get a token.
        identity.store.server().map_or(Ok(()), ApiServer::log_in)?;
        Ok(identity)
    }

    /// The distinct queries on which replicas depend.
    pub fn queries(&self) -> usize {
        let accounts = self.accounts.lock().alive().collect::<Vec<_>>();
        accounts.iter().chain([&self.own]).map(|each| each.queries.lock().alive().count()).sum()
    }
}

impl Identity {
    fn new(store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self { store, queries: Mutex::default(), crowds: Mutex::default() })
    }

    /// The objects of `source`.
    pub fn read(
        self: &Arc<Self>,
        reader: &Reader,
        source: &Source,
        is_namespaced: bool,
        predicate: Predicate,
    ) -> Result<Vec<Arc<Object>>, ReadError> {
        let filter = match (&source.name, &source.namespace) {
            (None, _) => Filter::Labels(source.labels.clone()),
            (Some(_), None) if is_namespaced => Filter::All,
            (Some(name), namespace) => {
                Filter::Key(Key::new(namespace.as_deref().unwrap_or_default(), name))
            }
        };
        let query = self.query(source, matches!(filter, Filter::All));
        let read = |informer: Arc<Informer>| reader.list_of(&informer, filter.clone(), predicate);
        let mut wider = query.crowds.iter().filter_map(|(wider, crowd)| {
            let wider = Source { transform: source.transform, ..wider.clone() };
            let is_worth_it = Arc::strong_count(crowd) > CROWD || self.store.is_open(&wider);
            is_worth_it.then(|| self.store.open(&wider))
        });
        let answer = match wider.find_map(|informer| read(informer).ok()) {
            Some(objects) => Ok(objects),
            None => read(self.store.open(source)),
        };
        reader.keep(query.clone());
        reader.keep(self.clone());
        answer
    }

    fn query(&self, source: &Source, is_widest: bool) -> Arc<Query> {
        let asked = Source { transform: None, ..source.clone() };
        let mut queries = self.queries.lock();
        queries.get(&asked).unwrap_or_else(|| {
            let any_name = Source { name: None, labels: Selector::default(), ..asked.clone() };
            let any_namespace =
                asked.name.is_some().then(|| Source { namespace: None, ..asked.clone() });
            let wider = [Some(any_name), any_namespace].into_iter().flatten();
            let mut crowds = self.crowds.lock();
            let crowds = wider.filter(|wider| !is_widest && *wider != asked).map(|wider| {
                let crowd = crowds.get(&wider);
                (wider.clone(), crowd.unwrap_or_else(|| crowds.insert(wider, Arc::new(()))))
            });
            let query = Arc::new(Query { crowds: crowds.collect() });
            queries.insert(asked, query)
        })
    }
}

impl<K, V> Default for Held<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V> Held<K, V> {
    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.get(key)?.upgrade()
    }

    fn insert(&mut self, key: K, value: Arc<V>) -> Arc<V> {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, value| value.strong_count() > 0);
        }
        self.0.insert(key, Arc::downgrade(&value));
        value
    }

    fn alive(&self) -> impl Iterator<Item = Arc<V>> {
        self.0.values().filter_map(Weak::upgrade)
    }
}
