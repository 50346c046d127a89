-- In plain words, why a claim does not count at the reading's world time. For a live claim, only what is not obvious.
create or replace function ledger_data.claim_reason(r ledger_data.reading, c ledger_data.weighed_claim) returns text
language plpgsql stable as $$
declare
    k ledger_data.known_claim := c.known;
    e ledger_data.ending := c.ending;
begin
    if not k.stands then
        return format('it is %s: %s', replace(k.state, 'candidate', 'only a candidate'), coalesce(
            (select reason from ledger_data.latest_decision(r.tenant_id, k.claim_no, r.known_at)),
            'it waits for the workers, for more support or for a reviewer'
        ));
    elsif c.status = 'live' then
        return case when k.stance = 'implied' then format('its source says that the value ended on %s', ledger_data.moment(k.valid_to))
            else (select 'a reviewer preferred it: ' || reason from ledger_data.preference(r, k.claim_no)) end;
    end if;
    return case
        when c.status = 'restated' then format('its source gave another end in %s', e.ended_by)
        when c.status = 'cancelled' then format('its source called it off in %s', e.ended_by)
        when c.status = 'outdated' then format('the publication of %s no longer says so', ledger_data.moment(k.outdated_at))
        when c.status = 'future' then format('it starts on %s', ledger_data.moment(c.start_at))
        when c.status = 'expired' then format(
            'it expired on %s, %s %s after it was last seen', ledger_data.moment(c.expires_at), k.ttl_days,
            case when k.ttl_days = 1 then 'day' else 'days' end
        )
        -- Its source may well have spoken since, and `why` shows that as when it was last seen.
        when e.cause = 'news' and k.stance = 'began' then format(
            'news in %s ended it on %s, and its source says only that it began, not that it still held',
            e.ended_by, ledger_data.moment(c.ends_at)
        )
        when e.cause = 'news' then format(
            'news in %s ended it on %s, and its source has not seen it since', e.ended_by, ledger_data.moment(c.ends_at)
        )
        when e.cause = 'own word' then format(
            'its own source said otherwise in %s, from %s%s', e.ended_by, ledger_data.moment(c.ends_at),
            ' until ' || ledger_data.moment(upper(e.span))
        )
        else format('it ended on %s', ledger_data.moment(c.ends_at))
    end;
end
$$;
