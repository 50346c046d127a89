create or replace view ledger.merge_proposals with (security_invoker) as
select distinct on (least(a.id, b.id), greatest(a.id, b.id))
    r.tenant_id,
    case when is_turned then b.id else a.id end as entity_id,
    case when is_turned then coalesce(y.name, b.id) else coalesce(x.name, a.id) end as name,
    case when is_turned then a.id else b.id end as into_id,
    case when is_turned then coalesce(x.name, a.id) else coalesce(y.name, b.id) end as into_name,
    coalesce(x.type, y.type) as type, p.basis, p.score,
    case p.state when 'review' then 'review' else 'judge' end as waits_for,
    case p.basis
        when 'identifier' then 'they share a declared identifier'
        when 'same name' then 'the names are equal but for case, accents, spaces or punctuation'
        when 'other type' then 'the names are equal, under types that a model chose'
        when 'spelling' then 'the names are spelt nearly alike'
        when 'words' then 'the names share their telling words'
        when 'initials' then 'one name is the initials of the other'
        when 'meaning' then 'the names are close in meaning'
    end as reason
from ledger_data.present() r
join ledger_data.merge_proposals p on p.tenant_id = r.tenant_id and p.scopes <@ r.scopes
cross join ledger_data.canonical(r, p.entity_id) a
cross join ledger_data.canonical(r, p.other_id) b
left join ledger_data.entity_record(r, r.scopes, a.id) x on true
left join ledger_data.entity_record(r, r.scopes, b.id) y on true
-- The id to keep is the user's.
cross join lateral (select x.extractor_version is null or x.entity_id <> a.id and y.extractor_version is not null) t (is_turned)
where a.id <> b.id and not ledger_data.same_entities(r, array[b.id])
    && array(select * from ledger_data.kept_from(r, ledger_data.same_entities(r, array[a.id])))
    and (x.name is not null or exists (select from ledger_data.entity_records(r, r.scopes, a.id, true)))
    and (y.name is not null or exists (select from ledger_data.entity_records(r, r.scopes, b.id, true)))
order by least(a.id, b.id), greatest(a.id, b.id), p.score desc, p.proposal_no;

comment on view ledger.merge_proposals is 'Pairs of entities that may be one. Merge entity_id into into_id, or keep them apart.';
comment on column ledger.merge_proposals.basis is 'identifier, same name, other type, spelling, words, initials or meaning.';
comment on column ledger.merge_proposals.reason is 'The basis, in words.';
comment on column ledger.merge_proposals.waits_for is 'review: only a reviewer can decide. judge: a model will, if one is configured.';
grant select on ledger.merge_proposals to ledger_analyst, ledger_service, ledger_worker;
