create or replace view ledger.review_queue with (security_invoker) as
select c.tenant_id, c.claim_id, c.subject_id, c.predicate, c.object_id, c.value, c.valid_from, c.valid_to,
    c.confidence, w.weight, c.source_id, c.source_document_id, c.quote, c.extractor_version, c.recorded_at,
    case
        when not s.is_supported then 'review'
        when t.grounding is not null and s.is_supported is null then 'check'
        when p.needs_review then 'review'
        else 'support'
    end as waits_for,
    c.reason
from ledger_data.present() r
cross join ledger.claims c
join ledger_data.claims t on t.tenant_id = c.tenant_id and t.claim_id = c.claim_id
left join ledger_data.support_checks s on s.tenant_id = t.tenant_id and s.claim_no = t.record_no
cross join ledger_data.source_weight(c.tenant_id, c.source_id, null) w
left join ledger_data.predicate_rules(r, c.predicate) p on true
where c.state = 'candidate';

comment on view ledger.review_queue is 'The candidates, which a reviewer can accept or reject.';
comment on column ledger.review_queue.waits_for is
    'review: only a reviewer can accept it. check: its quote is still to be checked. support: the workers will, once its FactVersion has enough.';
grant select on ledger.review_queue to ledger_analyst, ledger_service, ledger_worker;
