//! A league's entries from run to run: which stored member each of today's drivers may be.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Applicant;
use crate::entry::DriverId;

/// Format 2 stored this for each word of a name that looked like a path.
const HIDDEN_WORD: &str = "…";

/// What the rounds call one version of an entry: its name and its driver's id when it first raced.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MemberKey {
    pub name: String,
    pub digest: String,
}

/// One version of an entry. Format 2 had only the name and the key.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    /// The name on the site, which no other member of today has.
    pub name: String,
    #[serde(rename = "id")]
    pub key: MemberKey,
    /// As an [`Applicant`] has them.
    pub own_name: String,
    pub origin: String,
    /// The driver's id, and the version of the rules, when its races were last known to stand.
    pub driver: String,
    pub rules: u32,
    /// By each track's digest, the driving digest of a run there with no other member. Such a run
    /// can be repeated whatever has become of the rivals, and a difference has only one cause.
    pub solo_runs: BTreeMap<String, String>,
    /// The digest of the track where that run is a whole heat between two of the member's cars. A
    /// lap alone, as on the other tracks, shows no traffic, no later lap and no pit stop.
    pub twin_track: String,
}

impl Member {
    fn is_called(&self, applicant: &Applicant) -> bool {
        match &*self.own_name {
            "" => self.had_name(applicant.entrant.name()) || self.had_name(&applicant.own_name),
            own_name => own_name == applicant.own_name,
        }
    }

    /// Whether format 2 may have stored this `name` as the member's.
    fn had_name(&self, name: &str) -> bool {
        let (stored, words) = (self.name.split(' '), name.split(' '));
        stored.clone().count() == words.clone().count()
            && stored.zip(words).all(|(stored, word)| stored == word || stored == HIDDEN_WORD)
    }

    fn has_whole_name(&self) -> bool {
        !self.own_name.is_empty() || !self.name.contains(HIDDEN_WORD)
    }
}

/// For each applicant, a copy of the `known` member that it is most like, or else a blank member.
/// Each has the applicant's name from now on. The most recent members come first in `known`.
///
/// A likeness proves nothing. Unless the ids are equal, only driving shows that the two are one.
pub fn assign(applicants: &[Applicant], known: &[&Member]) -> Vec<Member> {
    let mut pairs = Vec::new();
    for (entry, applicant) in applicants.iter().enumerate() {
        let id = DriverId::of(&*applicant.entrant).digest;
        for (index, member) in known.iter().enumerate() {
            let has_id = member.driver == id || member.key.digest == id;
            let (has_origin, is_called) =
                (member.origin == applicant.origin, member.is_called(applicant));
            let likeness = [has_id, has_origin, is_called && member.has_whole_name(), is_called];
            // A copy of an entry does not take over the races of one that is still entered.
            let is_anothers = || applicants.iter().any(|other| other.origin == member.origin);
            if has_origin || (likeness.contains(&true) && !is_anothers()) {
                pairs.push((Reverse(likeness), index, entry));
            }
        }
    }
    pairs.sort_unstable();
    let mut chosen = vec![None; applicants.len()];
    for (_, index, entry) in pairs {
        if chosen[entry].is_none() && !chosen.contains(&Some(index)) {
            chosen[entry] = Some(index);
        }
    }

    // The members that had their names first keep them, and a later namesake gets a number.
    let kept = |entry: usize| {
        chosen[entry].filter(|&index| {
            known[index].has_whole_name() && known[index].is_called(&applicants[entry])
        })
    };
    let mut entries: Vec<_> = (0..applicants.len()).collect();
    entries.sort_by_key(|&entry| kept(entry).unwrap_or(usize::MAX));
    let mut members = vec![Member::default(); applicants.len()];
    for entry in entries {
        let Applicant { own_name, origin, .. } = applicants[entry].clone();
        let numbered = (2..).map(|number| format!("{own_name} #{number}"));
        let wanted = kept(entry).map(|index| known[index].name.clone());
        let mut names = wanted.into_iter().chain([own_name.clone()]).chain(numbered);
        let name = names.find(|name| members.iter().all(|other| other.name != *name));
        let stored = chosen[entry].map(|index| known[index].clone()).unwrap_or_default();
        members[entry] = Member { name: name.unwrap_or_default(), own_name, origin, ..stored };
    }
    members
}
