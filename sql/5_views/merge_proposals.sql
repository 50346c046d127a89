create or replace view ledger.merge_proposals with (security_invoker) as
select distinct on (least(o.entity_id, o.into_id), greatest(o.entity_id, o.into_id))
    r.tenant_id, o.entity_id, o.name, o.into_id, o.into_name, o.type, p.basis, p.score,
    case p.state when 'review' then 'review' else 'judge' end as waits_for, o.reason
from ledger_data.present() r
join ledger_data.merge_proposals p on p.tenant_id = r.tenant_id and p.scopes <@ r.scopes
cross join ledger_data.proposed_pair(r, p.entity_id, p.other_id, p.basis) o
order by least(o.entity_id, o.into_id), greatest(o.entity_id, o.into_id),
    p.state = 'review' desc, p.score desc, p.entity_id desc, p.other_id desc;

comment on view ledger.merge_proposals is 'Pairs of entities that may be one. Merge entity_id into into_id, or keep them apart.';
comment on column ledger.merge_proposals.basis is 'identifier, same name, other type, spelling, words, initials or meaning.';
comment on column ledger.merge_proposals.reason is 'The basis, in words.';
comment on column ledger.merge_proposals.waits_for is 'review: only a reviewer can decide. judge: a model will, if one is configured.';
grant select on ledger.merge_proposals to ledger_analyst, ledger_service, ledger_worker;
