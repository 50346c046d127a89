-- One row of a load folder's merges, for the holders of a reading's scopes. What was decided here about the pair stands.
create or replace function ledger_data.restore_merge(
    e ledger_data.entry, r ledger_data.reading, m ledger_data.merges, out status text, out reason text
)
language plpgsql as $$
declare
    v_from text := (select id from ledger_data.canonical(r, m.entity_id));
    v_into text := (select id from ledger_data.canonical(r, m.other_id));
begin
    status := 'present';
    if m.action = 'keep apart' and v_from = v_into then
        status := 'refused';
        reason := format('%L and %L are one entity here; unmerge one of them', m.entity_id, m.other_id);
    elsif m.action = 'keep apart' then
        status := case when ledger_data.record_apart(e, r, m.entity_id, m.other_id, m.reason) then 'created' else status end;
    elsif v_from = v_into then
        null;
    elsif m.other_id in (select * from ledger_data.kept_from(r, array[m.entity_id])) then
        reason := format('%s stays apart from %s, as was decided here', m.entity_id, m.other_id);
    -- A worker's merge names the ids that were its grounds, which need not stand for their clusters.
    elsif m.decided_by <> 'review' then
        status := 'created';
        perform ledger_data.record_merge(e, r.scopes, m.entity_id, m.other_id, m.reason, m.decided_by);
    elsif v_from <> m.entity_id then
        status := 'refused';
        reason := format('%L is merged into %L here; unmerge it first', m.entity_id, v_from);
    else
        status := 'created';
        perform ledger_data.record_merge(e, r.scopes, v_from, v_into, m.reason, m.decided_by);
    end if;
end
$$;
